"""The assets that put a build in front of people: the warehouse, the sinks and the report."""

from collections.abc import Iterable

import dagster as dg

from truecast.core.settings import with_setting_names
from truecast.orchestration import history
from truecast.orchestration.assets import Results
from truecast.orchestration.data_set import DataSet
from truecast.quality.alerting.digests import paragraph
from truecast.runner import stages

_NO_DRIFT = "Past forecasts fare as their backtests promised, within chance."


def publishing(data: DataSet, marts: Iterable[dg.AssetKey]) -> list[dg.AssetsDefinition]:
    key, group = data.key("warehouse"), data.named("publish")

    @dg.multi_asset(
        **data.step("warehouse"),
        specs=[dg.AssetSpec(key, deps=marts, group_name=group, kinds={"duckdb"})],
        check_specs=[dg.AssetCheckSpec("no_drift", asset=key, description=_NO_DRIFT)],
        can_subset=True,
    )
    def warehouse(context: dg.AssetExecutionContext) -> Results:
        """The published truecast.duckdb."""
        run = data.run(context)
        if context.selected_asset_keys:
            facts, drift = stages.publish(run)
            yield dg.MaterializeResult(metadata=facts)
            history.keep_up(context.instance, data, run)
        else:
            drift = published.drift() if (published := run.warehouse.published) else []
        if drift and context.selected_asset_check_keys:
            messages = " ".join(row["message"] for row in drift if row["is_drifting"])
            yield dg.AssetCheckResult(
                passed=not messages,
                severity=dg.AssetCheckSeverity.WARN,
                description=messages or None,
            )

    @dg.asset(**data.asset("sinks", "publish"), deps=[key])
    def sinks(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        """The published tables in your own database or object store, if `sink` names one."""
        return dg.MaterializeResult(metadata=stages.sink(data.run(context)))

    @dg.asset(
        **data.asset("report", "publish"), deps=[key, sinks], kinds={"html"}, output_required=False
    )
    def report(context: dg.AssetExecutionContext) -> Results:
        """The published results as one self-contained page."""
        run = data.run(context)
        if facts := stages.report(run):
            yield dg.MaterializeResult(metadata=facts)
        for alert in run.warehouse.record.read("alerts", run.row.run_id).to_pylist():
            context.log.warning(with_setting_names(paragraph(alert)))
        page = f" The report is {facts['page']}" if facts else ""
        context.log.info(f"Published in {run.warehouse.database}.{page}")

    return [warehouse, sinks, report]
