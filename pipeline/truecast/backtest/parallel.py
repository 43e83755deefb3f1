"""How the engine uses the machine's cores."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from joblib import cpu_count, parallel_config
from threadpoolctl import threadpool_limits

from truecast.ensemble.lineup import Lineup
from truecast.models.registry import entry
from truecast.panel import Panel
from truecast.settings import ForecastSettings

WORTH_PROCESSES = 5000  # the cost of one pass over the series that repays starting workers


@contextmanager
def in_parallel(
    settings: ForecastSettings, panel: Panel
) -> Iterator[Callable[[Callable, Iterable], Iterator]]:
    """A `map` that keeps order.

    Fast models release the GIL, so they share threads. Slow ones mostly hold it, so their work
    comes one piece at a time and spreads its series over processes.
    """
    if slow := Lineup.of(settings).slow:
        with workers_for(slow, panel):
            yield map
    else:
        with threadpool_limits(1), ThreadPoolExecutor(cpu_count()) as threads:
            yield threads.map


@contextmanager
def workers_for(names: Iterable[str], panel: Panel) -> Iterator[None]:
    """Models that fit one series at a time get worker processes, if there is enough to do."""
    cost = sum(entry(name).costs(panel.y.lengths, panel.calendar.season).sum() for name in names)
    # Their matrices are small, and BLAS's threads would only spin.
    with threadpool_limits(1, "blas"), parallel_config(n_jobs=-1 if cost > WORTH_PROCESSES else 1):
        yield
