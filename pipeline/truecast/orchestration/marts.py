"""The assets from the shards' results to the report: dbt's models, and publishing."""

from collections.abc import Mapping
from typing import Any

import dagster as dg
from dagster_dbt import DagsterDbtTranslator, DagsterDbtTranslatorSettings, dbt_assets

from truecast.core.settings import with_setting_names
from truecast.orchestration.assets import CurrentRun, Results, panel, shard_results
from truecast.quality.alerting.digests import paragraph
from truecast.report.previews import TABLES, previews
from truecast.runner import stages
from truecast.runner.run import Run
from truecast.warehouse import dbt

_NODE = "dagster_dbt/unique_id"
# The step that writes each of dbt's sources last: the gate's checks end the record so far.
_SOURCES = {"results": shard_results.key, "record": panel.key}
_KEYS = {"plan": "final_plan"}  # an earlier asset has the table's name


class _Translator(DagsterDbtTranslator):
    def get_asset_key(self, dbt_resource_props: Mapping[str, Any]) -> dg.AssetKey:
        if dbt_resource_props["resource_type"] == "source":
            return _SOURCES[dbt_resource_props["source_name"]]
        return dg.AssetKey(_KEYS.get(name := dbt_resource_props["name"], name))

    def get_description(self, dbt_resource_props: Mapping[str, Any]) -> str:
        return dbt_resource_props["description"]  # without the SQL

    def get_metadata(self, dbt_resource_props: Mapping[str, Any]) -> Mapping[str, Any]:
        """A list of columns would push a table of results off the screen."""
        hidden = "dagster/column_schema" if dbt_resource_props["name"] in TABLES else None
        return {k: x for k, x in super().get_metadata(dbt_resource_props).items() if k != hidden}

    def get_group_name(self, dbt_resource_props: Mapping[str, Any]) -> str:
        return dbt_resource_props["fqn"][-2]  # its folder


@dbt_assets(
    manifest=dbt.manifest_path(),
    dagster_dbt_translator=_Translator(
        DagsterDbtTranslatorSettings(
            enable_duplicate_source_asset_keys=True, enable_source_metadata=False
        )
    ),
)
def dbt_build(context: dg.AssetExecutionContext, run: CurrentRun) -> Results:
    asked, every = (
        context.selected_asset_keys | context.selected_asset_check_keys,
        context.assets_def,
    )
    specs = {s.metadata[_NODE]: s for s in (*every.specs, *every.check_specs) if s.key in asked}
    selection = [node.split(".")[2] for node in specs] if every.is_subset else None
    nodes = stages.build(run, selection)
    facts = _facts(run)
    for node in nodes:
        spec = specs.get(node.unique_id)
        if isinstance(spec, dg.AssetSpec) and node.ok:
            metadata = {"seconds": round(node.seconds, 2), **facts.get(node.name, {})}
            yield dg.MaterializeResult(asset_key=spec.key, metadata=metadata)
        elif isinstance(spec, dg.AssetCheckSpec) and node.status != "skipped":
            yield dg.AssetCheckResult(
                asset_key=spec.asset_key,
                check_name=spec.name,
                passed=node.ok,
                metadata={"failures": node.failures or 0},
            )
    stages.require_sound(run, nodes)


def _facts(run: Run) -> dict[str, stages.Facts]:
    counts = run.build.row_counts()
    facts: dict[str, stages.Facts] = {mart: {"dagster/row_count": counts[mart]} for mart in counts}
    try:
        charts, tables = previews(run.build)
        for mart, rows in tables.items():
            if rows:
                facts[mart]["table"] = dg.MetadataValue.table([*map(dg.TableRecord, rows)])
        for mart, image in charts.items():
            facts[mart]["chart"] = dg.MetadataValue.md(image)
    except Exception as error:  # as when dbt has failed, or has built only a selection
        run.log.debug(f"The assets get no charts: {error!r}")
    return facts


_NO_DRIFT = dg.AssetCheckSpec(
    "no_drift",
    asset="warehouse",
    description="Past forecasts fare as their backtests promised, within chance.",
)


@dg.multi_asset(
    specs=[dg.AssetSpec("warehouse", deps=dbt_build.keys, group_name="publish", kinds={"duckdb"})],
    check_specs=[_NO_DRIFT],
    can_subset=True,
)
def warehouse(context: dg.AssetExecutionContext, run: CurrentRun) -> Results:
    """The published truecast.duckdb."""
    if context.selected_asset_keys:
        facts, drift = stages.publish(run)
        yield dg.MaterializeResult(metadata=facts)
    else:
        drift = published.drift() if (published := run.warehouse.published) else []
    if drift and context.selected_asset_check_keys:
        messages = " ".join(row["message"] for row in drift if row["is_drifting"])
        yield dg.AssetCheckResult(
            passed=not messages, severity=dg.AssetCheckSeverity.WARN, description=messages or None
        )


@dg.asset(group_name="publish", deps=[warehouse], kinds={"html"}, output_required=False)
def report(context: dg.AssetExecutionContext, run: CurrentRun) -> Results:
    """The published results as one self-contained page."""
    if facts := stages.report(run):
        yield dg.MaterializeResult(metadata=facts)
    for alert in run.warehouse.record.read("alerts", run.row.run_id).to_pylist():
        context.log.warning(with_setting_names(paragraph(alert)))
    page = f" The report is {facts['page']}" if facts else ""
    context.log.info(f"Published in {run.warehouse.database}.{page}")
