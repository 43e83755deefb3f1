"""One run at a time in a warehouse.

A process that works on a run holds a file lock, which the system frees if it dies. Where each step
has a process of its own, the steps take turns, and keep other runs out with a reservation.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from typing import Any

import psutil
from filelock import FileLock, Timeout

from truecast.core.files import load_pickle
from truecast.warehouse.folder import Warehouse

POLL_SECONDS, LONGEST_PAUSE = 0.1, 600


@dataclass(frozen=True)
class Reservation:
    run_id: str
    pid: int  # of the process that starts the run's steps
    made_at: float
    state: Any  # for the next step

    def stands(self, has_ended: Callable[[str], bool]) -> bool:
        with suppress(psutil.Error):
            process = psutil.Process(self.pid)  # a younger one has only been given its number
            is_alive = process.create_time() <= self.made_at and process.status() != "zombie"
            is_recent = time.time() - self.made_at < LONGEST_PAUSE
            return is_alive and is_recent and not has_ended(self.run_id)
        return False


@contextmanager
def locked(
    warehouse: Warehouse,
    run_id: str,
    has_ended: Callable[[str], bool],
    on_wait: Callable[[], None] = lambda: None,
) -> Iterator[Reservation | None]:
    """Be the only writer. Gives any reservation: the run's own, or one that has lapsed."""
    warehouse.state.mkdir(exist_ok=True)
    for attempt in count():
        with _if_free(warehouse) as is_free:
            held = load_pickle(warehouse.reservation)
            if is_free and not (held and held.run_id != run_id and held.stands(has_ended)):
                warehouse.reservation.unlink(missing_ok=True)
                yield held
                return
        if not attempt:
            on_wait()
        time.sleep(POLL_SECONDS)


def is_locked(warehouse: Warehouse, has_ended: Callable[[str], bool]) -> bool:
    if not warehouse.state.exists():  # looking would make it, in a folder that is no warehouse yet
        return False
    with _if_free(warehouse) as is_free:
        held = load_pickle(warehouse.reservation)
        return not is_free or bool(held and held.stands(has_ended))


@contextmanager
def _if_free(warehouse: Warehouse) -> Iterator[bool]:
    lock = FileLock(warehouse.state / "lock", thread_local=False)
    with suppress(Timeout):
        lock.acquire(blocking=False)
    try:
        yield lock.is_locked
    finally:
        lock.release()
