"""How far a stage has got. Loops report here, and nothing happens unless someone is watching."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from itertools import pairwise
from threading import Lock

import numpy as np

type Reporter = Callable[[float], None]  # takes the share that is done

WIDTH = 20
QUIET_SECONDS, LEAST_STEP = 2, 0.02  # between two lines, as each is stored in the run's log
_reporter: ContextVar[Reporter] = ContextVar("reporter", default=lambda _: None)


class Bar:
    """A reporter that says, now and then, how much is done and how long the rest will take."""

    def __init__(self, tell: Callable[[str], None], clock: Callable[[], float] = time.monotonic):
        self._tell, self._clock = tell, clock
        self._times, self._shares = [clock()], [0.0]
        self._told, self._lock = (self._times[0], 0.0), Lock()

    def __call__(self, done: float) -> None:
        with self._lock:  # dbt reports from several threads
            self._advance(done)

    def _advance(self, done: float) -> None:
        now, done = self._clock(), max(done, self._shares[-1])
        self._times.append(now)
        self._shares.append(done)
        if now - self._told[0] < QUIET_SECONDS or not self._told[1] + LEAST_STEP <= done < 1:
            return
        # The parts of a stage go at different speeds, so only the later half of it sets the pace.
        lately = (now - self._times[0]) / 2
        if (gained := done - np.interp(now - lately, self._times, self._shares)) > 0:
            self._told, bar = (now, done), ("█" * int(done * WIDTH)).ljust(WIDTH, "░")
            self._tell(f"{bar} {int(100 * done)}%, {_left((1 - done) / gained * lately)}")


def reporter() -> Reporter:
    """For the part in hand. Another thread has to be given it."""
    return _reporter.get()


def report(done: float) -> None:
    reporter()(done)


def reporting_to(watcher: Reporter) -> AbstractContextManager:
    return _reporter.set(watcher)


@contextmanager
def part(start: float, stop: float) -> Iterator[None]:
    """What the block reports lies between these shares of the whole."""
    whole = reporter()
    whole(start)
    with reporting_to(lambda done: whole(start + (stop - start) * done)):
        yield
    whole(stop)


def in_turn[T](items: Collection[T], size: Callable[[T], int] = lambda _: 1) -> Iterator[T]:
    """The items, each with a part of its own. Not for a generator, which may be left unfinished."""
    marks = np.cumsum([0, *map(size, items)])
    for item, span in zip(items, pairwise(marks / max(marks[-1], 1)), strict=True):
        with part(*span):
            yield item


def track[T](items: Iterable[T], total: int, size: Callable[[T], int] = lambda _: 1) -> Iterator[T]:
    """For items that are made as they are asked for."""
    done = 0
    for item in items:
        yield item
        report((done := done + size(item)) / max(total, 1))


def _left(seconds: float) -> str:
    for unit, length in (("hours", 3600), ("minutes", 60)):
        if seconds >= 1.5 * length:
            return f"about {seconds / length:.0f} {unit} left"
    return f"about {max(seconds, 1):.0f} s left"
