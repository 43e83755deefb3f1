"""Removing what no later run or reader needs."""

from pathlib import Path

from truecast.core.files import remove
from truecast.warehouse.folder import Warehouse
from truecast.warehouse.record import Record

CACHED_DELIVERIES = 3


def prune_builds(warehouse: Warehouse) -> None:
    """Remove the builds that are neither published nor a user's."""
    if warehouse.stray_log.exists():
        return  # any of them may be a user's, until publishing has settled whose log it is
    published = warehouse.published
    for build in warehouse.every_build:
        if build != published and not build.is_users:
            remove(build.folder)


def prune_store(warehouse: Warehouse, in_hand: str | None) -> None:
    """Keep the published results, and the fingerprint in hand, which a rerun can resume."""
    success = warehouse.record.last_success
    needed = in_hand, success and success.fingerprint
    for folder in warehouse.store.glob("*"):
        if folder.name not in needed:
            remove(folder)
    for draft in warehouse.record.folder.glob("*/.*.part"):
        draft.unlink()


def prune_cache(warehouse: Warehouse) -> None:
    """Remove what none of the latest few deliveries used. The engine touches what it uses."""
    runs = warehouse.record.runs
    latest_first = dict.fromkeys(r.fingerprint for r in reversed(runs) if r.status == "succeeded")
    recent = list(latest_first)[:CACHED_DELIVERIES]
    if len(latest_first) <= len(recent):
        return
    since = min(run.started_at for run in runs if run.fingerprint in recent).timestamp()
    for path in warehouse.cache.glob("*"):
        if path.is_file() and path.stat().st_mtime < since:
            path.unlink()


def prune_inputs(warehouse: Warehouse) -> None:
    """Remove the frames of earlier runs. One that no run names may be waiting for its turn."""
    needed = {run.source for run in filter(None, [warehouse.record.last_success])}
    for source in {run.source for run in warehouse.record.runs} - needed:
        if Path(source).parent.parent == warehouse.inputs:
            remove(Path(source).parent)


def expire_forecasts(record: Record, days: int) -> None:
    for run_id in record.older_than(days):
        record.forget_forecasts(run_id)
