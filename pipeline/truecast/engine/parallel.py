"""How the engine cuts a panel into blocks, and spreads them over the machine's cores."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise

import numpy as np
from joblib import cpu_count, parallel_config
from threadpoolctl import threadpool_limits

from truecast.core import progress
from truecast.core.columns import Tables
from truecast.core.panel import Panel
from truecast.core.settings import ForecastSettings
from truecast.ensemble.spec import EnsembleSpec
from truecast.models.registry import entry
from truecast.prepare.pairs import is_second

WORTH_PROCESSES = 5000  # the cost of fitting that repays starting workers
# A block is what one thread works on at once: small enough to stay near the processor's cache.
BLOCK_POINTS, BLOCK_ROWS, FEWEST_BLOCKS = 200_000, 25_000, 8


def blocks_of(panel: Panel, horizon: int) -> list[range]:
    """Runs of neighbouring series. Ids mark where they start, so new series barely move them."""
    size = min(BLOCK_POINTS / panel.y.lengths.mean(), BLOCK_ROWS / horizon)
    size = max(min(size, len(panel) / FEWEST_BLOCKS), 1)
    starts = np.flatnonzero(panel.hashes % np.uint64(2 ** round(np.log2(size))) == 0)
    starts = starts[~is_second(panel)[starts]]
    return [range(*pair) for pair in pairwise(sorted({0, *starts.tolist(), len(panel)}))]


def map_blocks(
    work: Callable[[Panel], Tables], panel: Panel, blocks: list[range], settings: ForecastSettings
) -> Tables:
    with in_parallel(settings, panel) as each:
        made = each(lambda rows: list(work(panel.take(np.asarray(rows)))), blocks)
        for _, tables in zip(progress.track(blocks, len(panel), len), made, strict=True):
            yield from tables


@contextmanager
def in_parallel(
    settings: ForecastSettings, panel: Panel
) -> Iterator[Callable[[Callable, Iterable], Iterator]]:
    """A `map` that keeps order.

    Fast models release the GIL, so they share threads. Slow ones mostly hold it, so their work
    comes one piece at a time and spreads its series over processes.
    """
    if slow := EnsembleSpec.of(settings, panel.calendar).slow:
        with workers_for(slow, panel):
            yield map
    else:
        with in_threads() as each:
            yield each


@contextmanager
def in_threads(limited: str | None = None) -> Iterator[Callable[[Callable, Iterable], Iterator]]:
    """The libraries get one thread each meanwhile: all of them, or those of one kind."""
    with threadpool_limits(1, limited), ThreadPoolExecutor(cpu_count()) as threads:
        yield threads.map


@contextmanager
def workers_for(names: Iterable[str], panel: Panel, passes: int = 1) -> Iterator[None]:
    """Models that fit one series at a time get worker processes, if there is enough to do."""
    cost = sum(entry(name).costs(panel.y.lengths, panel.calendar.season).sum() for name in names)
    is_worth_it = len(panel) > 1 and cost * passes > WORTH_PROCESSES  # they last between passes
    # Their matrices are small, and BLAS's threads would only spin.
    with threadpool_limits(1, "blas"), parallel_config(n_jobs=-1 if is_worth_it else 1):
        yield
