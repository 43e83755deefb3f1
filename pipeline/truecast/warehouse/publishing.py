"""Making a build, and putting it in front of readers in one step."""

from collections import Counter
from collections.abc import Callable

from truecast.core import progress
from truecast.core.database import queries_at_once
from truecast.core.errors import InputError
from truecast.core.files import point, remove
from truecast.warehouse import dbt
from truecast.warehouse.build import Build
from truecast.warehouse.folder import Warehouse
from truecast.warehouse.load import Sources, load
from truecast.warehouse.record import RunRow
from truecast.warehouse.recovery import move_log
from truecast.warehouse.scoring import Scoring

MOST_COPIED = 10_000_000_000  # bytes of results: past this, the largest tables stay in Parquet


def make(
    warehouse: Warehouse,
    build: Build,
    run: RunRow | None,
    selection: list[str] | None = None,
    scoring: Scoring | None = None,
) -> list[dbt.NodeResult]:
    """From a run's results, and the record as it was before that run published them."""
    remove(build.folder)
    build.folder.mkdir(parents=True)
    run_id = run.run_id if run else None
    sources = Sources.of(warehouse.results(run), warehouse.record.folder, run_id)
    sizes: Counter[str] = Counter()
    for file in sources.results.glob("*/*.parquet"):
        sizes[file.parent.name] += file.stat().st_size
    in_place, scores = sizes.total() > MOST_COPIED, build.folder / "scores"
    models = dbt.compile_by_shard(build.database) if scoring else []
    if scoring:
        with progress.part(0, 0.5):
            scoring.run(sources, models, scores)
    load(build.database, sources, scores)
    scored = [model.name for model in models if dbt.BY_SHARD in model.tags]
    with progress.part(0.5 * bool(scoring), 1):
        on_done = _reporting(Counter() if in_place else sizes)
        threads = queries_at_once(sizes.total())
        nodes = dbt.build(
            build.database, selection, on_done, scored=scored, in_place=in_place, threads=threads
        )
    remove(scores)
    if not all(node.ok for node in nodes):
        warehouse.record.require_whole(thoroughly=True)  # DuckDB would not name the file
    return nodes


def _reporting(copied: Counter[str]) -> Callable[[str, int], None]:
    """About half of the time goes to copying the results, and the rest is spread over all nodes."""
    report, shares, total = progress.reporter(), [], copied.total()

    def on_done(name: str, count: int) -> None:
        shares.append((copied[name] / total + 1 / count) / 2 if total else 1 / count)
        report(sum(shares))

    return on_done


def require_sound(nodes: list[dbt.NodeResult]) -> None:
    if broken := [node for node in nodes if not node.ok and node.status != "skipped"]:
        raise RuntimeError(f"dbt failed at {broken[0].name}: {broken[0].message}")


def publish(warehouse: Warehouse, build: Build) -> None:
    """Whoever has the previous build open keeps it, so no reader is in the way."""
    build.seal(warehouse.record)
    move_log(warehouse, new=build)
    point(warehouse.database, build.database)


def publish_last_good(warehouse: Warehouse, build: Build) -> None:
    """For a run with no results of its own: its checks and alerts, beside the last good ones."""
    published, success = warehouse.published, warehouse.record.last_success
    if published and not published.is_users:
        build.copy_from(published)
    else:
        if published and success and not warehouse.results(success).exists():
            return  # with the store gone, the published build is the only copy
        require_sound(make(warehouse, build, success))
    publish(warehouse, build)


def make_last_good(warehouse: Warehouse, build: Build) -> bool:
    """The published results again, scored against a record that has grown since.

    Where their store is gone, or is another release's, they are copied and it gives False.
    """
    published, success = warehouse.published, warehouse.record.last_success
    is_stored = warehouse.results(success).exists()
    if is_stored and all(node.ok for node in make(warehouse, build, success)):
        return True
    if not published or published.is_users:
        raise InputError("The published results cannot be built again. Run without --as-of first.")
    remove(build.folder)
    build.copy_from(published)
    return False
