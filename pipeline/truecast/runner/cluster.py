"""Work on a Dask cluster whose workers share the warehouse folder."""

import importlib.util
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from truecast.core.errors import InputError
from truecast.core.wording import needs_extra
from truecast.engine.parallel import in_threads

type Map = Callable[[Callable, Iterable], Iterator]

PATIENCE = 15  # seconds, for the scheduler to answer and then for a first worker
REPLACEMENT = 60  # seconds, for another worker once the last has gone


class ClusterError(InputError):
    """The workers have gone, which says nothing of the data."""


@contextmanager
def connected(address: str, shared: Path) -> Iterator[Any]:
    """A client of a cluster that has workers, which all see the `shared` folder."""
    if not importlib.util.find_spec("distributed"):
        raise InputError(f"--scheduler {needs_extra('dask')}")
    from distributed import Client

    try:
        client = Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
    with closing(client):
        _wait_for_a_worker(client, PATIENCE)
        sightings = client.run(Path.is_dir, shared, on_error="ignore")
        if blind := [worker for worker, sees in sightings.items() if not sees]:
            raise InputError(
                f"The Dask worker {blind[0]} cannot see {shared}. "
                "Mount the warehouse folder at the same path on every worker."
            )
        yield client


@contextmanager
def mapping(address: str | None, shared: Path) -> Iterator[Map]:
    """A `map` that keeps order: over the cluster's workers, or else over this machine's cores."""
    if address:
        with connected(address, shared) as client:
            yield partial(_map, client)
    else:
        with in_threads() as each:
            yield each


def _map(client: Any, work: Callable, tasks: Iterable) -> Iterator:
    futures = [
        client.submit(work, task, pure=False, priority=-place) for place, task in enumerate(tasks)
    ]
    for future in futures:
        while not future.done():
            try:
                future.exception(timeout=PATIENCE)
            except TimeoutError:
                _wait_for_a_worker(client, REPLACEMENT)
        yield future.result()


def _wait_for_a_worker(client: Any, seconds: float) -> None:
    try:
        client.wait_for_workers(1, timeout=seconds)
    except TimeoutError:
        raise ClusterError(
            f"The Dask scheduler at {client.scheduler.address} has had no workers for {seconds} "
            "seconds. Start one and run again: finished shards are kept."
        ) from None
