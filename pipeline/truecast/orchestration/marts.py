"""dbt's models as assets, and its tests as their checks."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import dagster as dg
from dagster_dbt import DagsterDbtTranslator, DagsterDbtTranslatorSettings, dbt_assets

from truecast.orchestration.assets import Results
from truecast.orchestration.data_set import DataSet
from truecast.report.previews import TABLES, previews
from truecast.runner import stages
from truecast.runner.run import Run
from truecast.warehouse import dbt

_NODE = "dagster_dbt/unique_id"
# The step that writes each of dbt's sources last: the gate's checks end the record so far.
_SOURCES = {"results": "shard_results", "record": "panel"}
_KEYS = {"plan": "final_plan"}  # an earlier asset has the table's name


class _Translator(DagsterDbtTranslator):
    def __init__(self, data: DataSet) -> None:
        super().__init__(
            DagsterDbtTranslatorSettings(
                enable_duplicate_source_asset_keys=True, enable_source_metadata=False
            )
        )
        self.data = data

    def get_asset_key(self, dbt_resource_props: Mapping[str, Any]) -> dg.AssetKey:
        if dbt_resource_props["resource_type"] == "source":
            return self.data.key(_SOURCES[dbt_resource_props["source_name"]])
        return self.data.key(_KEYS.get(name := dbt_resource_props["name"], name))

    def get_description(self, dbt_resource_props: Mapping[str, Any]) -> str:
        return dbt_resource_props["description"]  # without the SQL

    def get_metadata(self, dbt_resource_props: Mapping[str, Any]) -> Mapping[str, Any]:
        """A list of columns would push a table of results off the screen."""
        hidden = "dagster/column_schema" if dbt_resource_props["name"] in TABLES else None
        return {k: x for k, x in super().get_metadata(dbt_resource_props).items() if k != hidden}

    def get_group_name(self, dbt_resource_props: Mapping[str, Any]) -> str:
        return self.data.named(dbt_resource_props["fqn"][-2])  # its folder


def marts(data: DataSet) -> dg.AssetsDefinition:
    @dbt_assets(
        **data.step("dbt_build"),
        manifest=dbt.manifest_path(),
        dagster_dbt_translator=_Translator(data),
    )
    def dbt_build(context: dg.AssetExecutionContext) -> Results:
        yield from _build(context, data.run(context))

    return dbt_build


def _build(context: dg.AssetExecutionContext, run: Run) -> Results:
    asked = context.selected_asset_keys | context.selected_asset_check_keys
    every = context.assets_def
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
    facts: dict[str, stages.Facts] = defaultdict(dict)  # a view has no count
    facts |= {mart: {"dagster/row_count": counts[mart]} for mart in counts}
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
