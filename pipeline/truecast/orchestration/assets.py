"""The assets from the file to the shards' results."""

from collections.abc import Iterator
from typing import Any

import dagster as dg

from truecast.core.errors import InputError
from truecast.core.settings import with_setting_names
from truecast.ingest.reading import BLOCKING
from truecast.quality.checks import CHECKS
from truecast.runner import stages
from truecast.runner.run import Run

CurrentRun = dg.ResourceParam[Run]  # what `RunResource` yields
Results = Iterator[dg.MaterializeResult | dg.AssetCheckResult]
# Dagster wants a result from each blocking check. The others stop a run through `panel`.
_CHECKS = [
    dg.AssetCheckSpec(
        c.name, asset="panel", description=c.description, blocking=c.name in ("schema", *BLOCKING)
    )
    for c in CHECKS
]


@dg.asset(group_name="ingest")
def source_files(run: CurrentRun) -> dg.MaterializeResult:
    """The file, folder or glob that holds the series."""
    return dg.MaterializeResult(metadata=stages.find_files(run))


@dg.multi_asset(
    specs=[dg.AssetSpec("panel", deps=[source_files], group_name="ingest", skippable=True)],
    check_specs=_CHECKS,
    can_subset=True,  # so a check may give no result, which the UI shows as skipped
)
def panel(context: dg.AssetExecutionContext, run: CurrentRun) -> Results:
    """The series on one calendar, past the quality gate."""
    try:
        stages.check(run, reading := stages.read(run))
    except InputError:
        yield from _check_results(context, run)
        raise
    if context.selected_asset_keys:
        facts = stages.accept(run, reading)
        facts["dagster/row_count"] = facts.pop("row_count")
        yield dg.MaterializeResult(metadata=facts)
    yield from _check_results(context, run)


@dg.asset(group_name="forecast", deps=[panel])
def plan(run: CurrentRun) -> dg.MaterializeResult:
    """The horizon, the backtests' cutoffs, and the series dealt into shards."""
    return dg.MaterializeResult(metadata=stages.prepare(run))


@dg.asset(group_name="forecast", deps=[plan])
def pooled_learning(run: CurrentRun) -> dg.MaterializeResult:
    """What all series share, learnt on a sample: how to combine models and calibrate intervals."""
    return dg.MaterializeResult(metadata=stages.learn(run))


@dg.op(ins={"learnt": dg.In(dg.Nothing)}, out=dg.DynamicOut(str))
def fan_out(run: CurrentRun) -> Iterator[dg.DynamicOutput[str]]:
    for number, name in enumerate(stages.fan_out(run), start=1):
        yield dg.DynamicOutput(name, mapping_key=str(number))


@dg.op
def shard(run: CurrentRun, name: str) -> dg.Output[None]:
    return dg.Output(None, metadata=stages.forecast(run, name))


@dg.op(ins={"shards": dg.In(dg.Nothing)})
def gather(run: CurrentRun) -> dg.Output[None]:
    return dg.Output(None, metadata=stages.gather(run))


@dg.graph_asset(
    group_name="forecast", ins={"learnt": dg.AssetIn("pooled_learning", dagster_type=dg.Nothing)}
)
def shard_results(learnt: Any) -> Any:
    """Forecasts and backtests, as Parquet files that a rerun does not make again."""
    return gather(fan_out(learnt).map(shard).collect())


def _check_results(context: dg.AssetExecutionContext, run: Run) -> Results:
    selected = {key.name for key in context.selected_asset_check_keys}
    for check in run.checks:
        if check.name in selected and check.passed is not None:
            yield dg.AssetCheckResult(
                check_name=check.name,
                passed=check.passed,
                severity=dg.AssetCheckSeverity["ERROR" if check.blocking else "WARN"],
                description=with_setting_names(check.message),
                metadata={"failures": check.failures, "examples": check.examples},
            )
