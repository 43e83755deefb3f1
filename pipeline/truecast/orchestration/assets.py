"""The assets from the source to the shards' results."""

from collections.abc import Iterable, Iterator
from typing import Any

import dagster as dg

from truecast.core.errors import InputError
from truecast.core.settings import with_setting_names
from truecast.ingest.reading import BLOCKING
from truecast.orchestration.data_set import DataSet
from truecast.quality.checks import CHECKS
from truecast.runner import stages
from truecast.runner.run import Run

Results = Iterator[dg.MaterializeResult | dg.AssetCheckResult]


def reading(data: DataSet, deps: Iterable[Any]) -> list[dg.AssetsDefinition]:
    @dg.asset(**data.asset("source_files", "ingest"), deps=deps)
    def source_files(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        """The files that hold the series. Any input at a URL is copied here."""
        return dg.MaterializeResult(metadata=stages.find_files(data.run(context)))

    key, group = data.key("panel"), data.named("ingest")
    # Dagster wants a result from each blocking check. The others stop a run through `panel`.
    blocking = ("schema", *BLOCKING)

    @dg.multi_asset(
        **data.step("panel"),
        specs=[dg.AssetSpec(key, deps=[source_files], group_name=group, skippable=True)],
        check_specs=[
            dg.AssetCheckSpec(
                c.name, asset=key, description=c.description, blocking=c.name in blocking
            )
            for c in CHECKS
        ],
        can_subset=True,  # so a check may give no result, which the UI shows as skipped
    )
    def panel(context: dg.AssetExecutionContext) -> Results:
        """The series on one calendar, past the quality gate."""
        run = data.run(context)
        try:
            stages.check(run, found := stages.read(run))
        except InputError:
            yield from _check_results(context, run)
            raise
        if context.selected_asset_keys:
            facts = stages.accept(run, found)
            facts["dagster/row_count"] = facts.pop("row_count")
            yield dg.MaterializeResult(metadata=facts)
        yield from _check_results(context, run)

    return [source_files, panel]


def forecasting(data: DataSet) -> list[dg.AssetsDefinition]:
    """Steps hand each other nothing but order, so no IO manager is ever called."""

    @dg.asset(**data.asset("plan", "forecast"), deps=[data.key("panel")])
    def plan(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        """The horizon, the backtests' cutoffs, and the series dealt into shards."""
        return dg.MaterializeResult(metadata=stages.prepare(data.run(context)))

    @dg.asset(**data.asset("pooled_learning", "forecast"), deps=[plan])
    def pooled_learning(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        """What all series share, learnt on a sample: how to combine and how to calibrate."""
        return dg.MaterializeResult(metadata=stages.learn(data.run(context)))

    after, nothing = {"after": dg.In(dg.Nothing)}, dg.Out(dg.Nothing)

    @dg.op(**data.step("fan_out"), ins=after, out=dg.DynamicOut(dg.Nothing))
    def fan_out(context: dg.OpExecutionContext) -> Iterator[dg.DynamicOutput[None]]:
        for number, _ in enumerate(stages.fan_out(data.run(context)), start=1):
            yield dg.DynamicOutput(None, mapping_key=str(number))

    @dg.op(**data.step("shard"), ins=after, out=nothing)
    def shard(context: dg.OpExecutionContext) -> Iterator[dg.Output[None]]:
        run, number = data.run(context), int(str(context.get_mapping_key()))
        yield dg.Output(None, metadata=stages.forecast(run, number))

    @dg.op(**data.step("gather"), ins=after, out=nothing)
    def gather(context: dg.OpExecutionContext) -> Iterator[dg.Output[None]]:
        yield dg.Output(None, metadata=stages.gather(data.run(context)))

    @dg.graph_asset(
        key=data.key("shard_results"),
        group_name=data.named("forecast"),
        ins={"learnt": dg.AssetIn(pooled_learning.key, dagster_type=dg.Nothing)},
    )
    def shard_results(learnt: Any) -> Any:
        """Forecasts and backtests, as Parquet files that a rerun does not make again."""
        return gather(fan_out(learnt).map(shard).collect())

    return [plan, pooled_learning, shard_results]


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
