"""The stages of a run, in order. Each returns facts about what it did."""

import ctypes
from asyncio import CancelledError
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from truecast import ingest, quality
from truecast.core import progress
from truecast.core.errors import InputError
from truecast.core.files import remove, save_pickle
from truecast.engine.fingerprint import fingerprint
from truecast.ingest.partitions import partitions_of
from truecast.quality.profiling.changes import unit_factors
from truecast.quality.records import CheckResult
from truecast.report.pages import publish_report
from truecast.runner import cluster, ending, inputs, partitions, replay, work
from truecast.runner.alerts import drift_alerts, exception_alerts
from truecast.runner.checkpoint import Checkpoint
from truecast.runner.run import Run
from truecast.warehouse import pruning, publishing, sinks
from truecast.warehouse.dbt import NodeResult
from truecast.warehouse.folder import TOTALS
from truecast.warehouse.record import SCHEMAS
from truecast.warehouse.scoring import Scoring
from truecast.warehouse.store import load_panel, published_panel, save_panel

Facts = dict[str, Any]
# In the summary of a reading.
_DECISIONS = ("gaps", "combined", "skipped", "dates moved", "stock-outs", "new items")
_HEADLINE = """
    select round(columns(['mase', 'crps', 'skill', 'coverage_80', 'fallback_share']), 4)
    from leaderboard where is_published and tier = 'all'
"""


def stage[T](doing: str) -> Callable[[Callable[..., T]], Callable[..., T]]:
    """Tells whoever watches, and remembers a failure for the run's end."""

    def staged(function: Callable[..., T], run: Run, *arguments: Any) -> T:
        try:
            with progress.reporting_to(run.begin(doing)):
                return function(run, *arguments)
        except BaseException as error:
            if isinstance(error, InputError):
                error.args = (run.reworded(str(error)),)
            # Ctrl-C can make a library fail as it tidies up, which is no failure of the run.
            cause: BaseException | None = error
            while isinstance(cause, Exception | SystemExit | GeneratorExit | CancelledError):
                cause = cause.__context__
            run.error = run.error or cause or error
            if cause:
                raise cause from None
            raise

    return lambda function: partial(staged, function)


@stage("Finding the files")
def find_files(run: Run) -> Facts:
    if run.row.has_sinks:  # a missing one should not wait for the end
        sinks.require_drivers(run.settings.sink)
    inputs.fetch(run.settings, run.warehouse, run.row.run_id)
    files = ingest.source_files(run.local.file)
    return {"source": run.settings.file, "files": len(files), "megabytes": _megabytes(files)}


@stage("Reading")
def read(run: Run) -> ingest.Reading:
    with _as_unreadable(run):
        inputs.fetch(run.settings, run.warehouse, run.row.run_id)
        found = partitions_of(run.local.file)
    with _workers(run) as each, _as_unreadable(run):
        if len(found) > 1:
            remove(run.warehouse.partitions)
            folder = run.warehouse.partitions / run.row.run_id  # a killed run's tasks may go on
            reading = partitions.read(found, run.local, folder, each)
        else:
            reading = ingest.read(run.local.file, run.local)
    for topic in _DECISIONS + ("partitions",) * bool(run.settings.scheduler):
        if topic in reading.summary:
            run.warn(f"{topic.capitalize()}: {reading.summary[topic]}")
    return reading


@stage("Checking quality")
def check(run: Run, reading: ingest.Reading) -> None:
    previous, first = published_panel(run.warehouse), run.warehouse.record.runs[0]
    watched_since = first.started_at if first.run_id != run.row.run_id else None
    are_sums = run.settings.combine in ("sum", "count")
    settings, follows = replay.for_checks(run.settings), not replay.stands_aside(run)
    with _workers(run) as each:
        parts = partitions.division(reading, run.warehouse.published_panel, each)
        found = quality.check(reading, previous, settings, watched_since, are_sums, follows, parts)
    remove(run.warehouse.partitions)
    _enforce(run, found)


@stage("Checking quality")
def accept(run: Run, reading: ingest.Reading) -> Facts:
    """Store the panel under its fingerprint, where a rerun finds the work already done."""
    panel = reading.panel
    live = run.warehouse.record.published_runs if run.settings.interval_method == "aci" else []
    key = fingerprint(panel, run.local, live=live)
    facts = {
        "frequency": reading.summary.get("frequency"),
        "series": len(panel) + len(panel.new_items or ()),
        "observations": panel.y.count,
    }
    pruning.prune_store(run.warehouse, in_hand=key)
    save_panel(panel, run.warehouse.panel(key))
    save_pickle(run.warehouse.integer_keys(key), reading.integer_keys)
    versions = inputs.fetch(run.settings, run.warehouse, run.row.run_id)
    run.advance(
        Checkpoint(run.settings, run.row.started_at, versions, run.checks, live, key, facts)
    )
    summary = {topic: run.reworded(text) for topic, text in reading.summary.items()}
    return {**summary, "row_count": facts["observations"], "fingerprint": key}


@stage("Preparing")
def prepare(run: Run) -> Facts:
    checkpoint, warehouse, settings = run.checkpoint, run.warehouse, run.local
    key, count = checkpoint.fingerprint, settings.shards
    places = warehouse.shards(key, count), warehouse.cache
    shards, notes = work.prepare(warehouse.panel(key), settings, *places, count, checkpoint.live)
    if settings.overrides:  # a mistake in them should not wait for the forecasts
        notes += work.read_overrides(shards, settings.overrides).notes
    plan = shards.plan
    facts = {"horizon": plan.horizon, "origins": len(plan.cutoffs), "shards": len(shards.names)}
    run.advance(replace(checkpoint, shards=shards, facts=checkpoint.facts | facts))
    for note in notes:
        run.warn(note)
    cutoffs = ", ".join(map(plan.calendar.name, plan.cutoffs))
    return (
        facts | {"cutoffs": cutoffs} | ({"notes": run.reworded(" ".join(notes))} if notes else {})
    )


@stage("Learning")
def learn(run: Run) -> Facts:
    live = run.checkpoint.live
    published = run.warehouse.record.forecasts_of(live, _rescaled(run)) if live else {}
    return work.learn(run.shards, published)


@stage("Forecasting")
def fan_out(run: Run) -> list[str]:
    """The shards' names. A cluster forecasts them all here, side by side."""
    shards = run.shards
    if run.settings.scheduler:
        with _workers(run) as each:
            done = each(partial(work.forecast_shard, shards), shards.names)
            for name, _ in zip(shards.names, done, strict=True):
                progress.report(shards.span(name)[1])
    return shards.names


@stage("Forecasting")
def forecast(run: Run, number: int) -> Facts:
    """Shards are counted from 1."""
    with progress.part(*run.shards.span(shard := run.shards.names[number - 1])):
        return work.forecast_shard(run.shards, shard)


@stage("Forecasting")
def gather(run: Run) -> Facts:
    # Re-executing from a failure runs only the failed shards, and not those that never began.
    for shard in run.shards.names:
        work.forecast_shard(run.shards, shard)
    with progress.part(*run.shards.span(TOTALS)):
        work.add_up(run.shards)
    size = _megabytes(run.shards.results.rglob("*.parquet"))
    return {"shards": len(run.shards.names), "megabytes": size}


@stage("Building the marts")
def build(run: Run, selection: list[str] | None = None) -> list[NodeResult]:
    """All of dbt's models and tests, or those selected and the models that they read."""
    warehouse = run.warehouse
    if not run.shards.are_finished:
        raise InputError("Not every shard has been forecast. Run all the steps.")
    if run.settings.retention:
        pruning.expire_forecasts(warehouse.record, run.settings.retention)
    pruning.prune_builds(warehouse)
    if len(rescaled := _rescaled(run)):
        rows = rescaled.rename("factor").reset_index().assign(run_id=run.row.run_id)
        warehouse.record.write("rescaled", run.row.run_id, pa.table(rows, SCHEMAS["rescaled"]))
    if path := run.local.overrides:
        overrides = work.read_overrides(run.shards, path)
        changed = overrides.applied(run.shards.results / "forecasts")
        rows = changed.add_column(0, "run_id", pa.repeat(run.row.run_id, len(changed)))
        warehouse.record.write("overrides", run.row.run_id, rows)
    _give_back_memory()
    run.row.status = "succeeded"  # as it will be, if anyone ever sees this build
    warehouse.record.write_run(run.row)
    with _workers(run) as each:
        scoring = Scoring([*run.shards.blocks], each) if run.settings.scheduler else None
        return publishing.make(warehouse, run.build, run.row, selection, scoring)


@stage("Building the marts")
def require_sound(run: Run, nodes: list[NodeResult]) -> None:
    publishing.require_sound(nodes)


@stage("Publishing")
def publish(run: Run) -> tuple[Facts, list[Facts]]:
    """Also returns the rows of `drift`."""
    warehouse, made = run.warehouse, run.build
    if not made.is_whole:  # the run starts here, or built only a selection
        publishing.require_sound(build(run))
    drift = made.drift()
    headline = next(iter(made.rows(_HEADLINE)), {})  # once published, a user may lock it
    made.keep_forecasts(warehouse.record)
    run.record(run.checks)
    alerts = [*exception_alerts(made), *quality.alerts_from(run.checks), *drift_alerts(drift)]
    if stands_aside := replay.stands_aside(run):
        run.row.status = "replayed"
    ending.report(warehouse, run.row, alerts)
    if stands_aside and not publishing.make_last_good(warehouse, made):
        run.warn("The live tables will hold this replay after the next run without --as-of.")
    publishing.publish(warehouse, made)
    if not run.row.as_of:
        save_pickle(warehouse.read_at, run.checkpoint.read_at)
        if run.checkpoint.versions:
            save_pickle(warehouse.versions, run.checkpoint.versions)
    pruning.prune_store(warehouse, in_hand=run.row.fingerprint)
    pruning.prune_cache(warehouse)
    pruning.prune_inputs(warehouse)
    facts = {"database": str(warehouse.database), "megabytes": _megabytes([made.database])}
    return facts | headline, drift


def sink(run: Run) -> Facts:
    """Of whichever run is published, so that it can be tried again by itself."""
    return _write_sinks(run) if run.row.has_sinks else {}


@stage("Writing the sinks")
def _write_sinks(run: Run) -> Facts:
    written = sinks.write(run.warehouse, run.settings.sink, run.settings.sink_tables)
    for line in written:
        run.log.info(f"Writing the sinks: {line}")
    return {"written": " ".join(written)}


@stage("Writing the report")
def report(run: Run) -> Facts:
    """No facts if it cannot be written, which fails no run."""
    run.is_over = True
    if run.request.stated:  # a report cannot honour settings that the results lack
        _ = run.checkpoint
    try:
        publish_report(run.warehouse)
    except Exception as error:
        run.warn(f"The report could not be written: {error!r}. Try `truecast report`.")
        return {}
    return {"page": run.warehouse.report}


def run_all(run: Run) -> Facts:
    """Every stage in one step."""
    find_files(run)
    check(run, reading := read(run))
    accept(run, reading)
    del reading
    prepare(run)
    learn(run)
    for number, _ in enumerate(fan_out(run), start=1):
        forecast(run, number)
    gather(run)
    require_sound(run, build(run))
    facts, _ = publish(run)
    return facts | sink(run) | report(run)


def _rescaled(run: Run) -> pd.Series:
    """New over old, for each series that this delivery has in a new unit."""
    checkpoint, warehouse = run.checkpoint, run.warehouse
    is_intact = any(
        check.name == "rewritten_history" and check.passed for check in checkpoint.checks
    )
    if is_intact or (previous := published_panel(warehouse)) is None:
        return pd.Series(dtype=float)
    return unit_factors(previous, load_panel(warehouse.panel(checkpoint.fingerprint)))


def _give_back_memory() -> None:
    """Allocators keep what the engine has freed, and DuckDB has an allocator of its own."""
    pa.default_memory_pool().release_unused()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # only glibc has it
        trim(0)


def _megabytes(files: Iterable[Path]) -> float:
    return round(sum(file.stat().st_size for file in files) / 1e6, 3)


def _workers(run: Run) -> AbstractContextManager[cluster.Map]:
    return cluster.mapping(run.settings.scheduler, run.warehouse.state)


@contextmanager
def _as_unreadable(run: Run) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if not isinstance(error, cluster.ClusterError):
            _enforce(run, quality.unreadable_file(error))
        raise


def _enforce(run: Run, checks: list[CheckResult]) -> None:
    run.record(checks)
    if stoppers := [result.message for result in checks if result.stops_run]:
        raise InputError(" ".join(stoppers))
