"""Making a build, and putting it in front of readers in one step."""

from pathlib import Path

from truecast.warehouse import dbt
from truecast.warehouse.build import DATABASE, Build
from truecast.warehouse.files import point, remove
from truecast.warehouse.folder import Warehouse
from truecast.warehouse.load import load


def make(warehouse: Warehouse, build: Build, results: Path) -> list[dbt.NodeResult]:
    remove(build.folder)
    build.folder.mkdir(parents=True)
    load(build.database, results, warehouse.record.folder)
    return dbt.build(build.database)


def require_sound(nodes: list[dbt.NodeResult]) -> None:
    if broken := [node for node in nodes if not node.ok and node.status != "skipped"]:
        raise RuntimeError(f"dbt failed at {broken[0].name}: {broken[0].message}")


def publish(warehouse: Warehouse, build: Build) -> None:
    """Whoever has the previous build open keeps it, so no reader is in the way."""
    build.seal(warehouse.record)
    if warehouse.database.exists() and not warehouse.database.is_symlink():
        # A copied folder may have a real file where the link was, and a user's work in it.
        for file in warehouse.root.glob(f"{DATABASE}*"):
            if file.suffix in (".duckdb", ".wal"):
                file.rename(file.with_name(f"before-{build.folder.name}-{file.name}"))
    point(warehouse.database, build.database)


def publish_last_good(warehouse: Warehouse, build: Build) -> None:
    """For a run with no results of its own: its checks and alerts, beside the last good ones."""
    published, success = warehouse.published, warehouse.record.last_success
    if published and not published.is_users:
        build.copy_from(published)
    else:
        fingerprint = success.fingerprint if success else None
        results = warehouse.results(fingerprint or "none")
        if published and success and not results.exists():
            return  # with the store gone, the published build is the only copy
        require_sound(make(warehouse, build, results))
    publish(warehouse, build)
