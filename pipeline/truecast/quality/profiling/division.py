"""A delivery that is measured in parts, wherever those can be loaded."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from truecast.core import progress
from truecast.core.panel import Panel
from truecast.quality.profiling.alignment import Alignment


@dataclass(frozen=True)
class Division:
    loaders: list[Callable[[], Panel]]
    owners: np.ndarray  # the part that holds each series
    load_earlier: Callable[[np.ndarray], Panel]  # these rows of the previous delivery
    map: Callable[[Callable, Iterable], Iterable]

    def of_panels[T](self, work: Callable[[Panel], T]) -> list[T]:
        return self._run(partial(_on_panel, work), self.loaders)

    def of_pairs[T](self, work: Callable[[Alignment], T], whole: Alignment) -> list[T]:
        """The series that are gone all go to one part."""
        owners = self.owners[whole.matches]
        order = np.argsort(owners, kind="stable")
        parts, firsts = np.unique(owners[order], return_index=True)
        loaders = [
            (partial(self.load_earlier, rows), self.loaders[part])
            for part, rows in zip(parts, np.split(order, firsts[1:]), strict=True)
        ]
        span = whole.first, whole.last, whole.published_end
        return self._run(partial(_on_pair, work, span), loaders)

    def _run(self, work: Callable, tasks: list) -> list:
        return list(progress.track(self.map(work, tasks), len(tasks)))


def _on_panel[T](work: Callable[[Panel], T], load: Callable[[], Panel]) -> T:
    return work(load())


def _on_pair[T](work: Callable[[Alignment], T], span: tuple[int, int, int], loaders: tuple) -> T:
    load_earlier, load = loaders
    return work(Alignment(load_earlier(), load(), *span))
