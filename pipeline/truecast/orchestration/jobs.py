"""The two jobs. Each runs in one process, as every stage uses all the cores by itself."""

from collections.abc import Sequence
from typing import Any

import dagster as dg

from truecast.orchestration import history, home
from truecast.orchestration.data_set import FORECAST, REPLAY, DataSet
from truecast.runner import stages
from truecast.runner.replay import OF_TODAY

_HOW_TO_REPLAY = (
    "Each partition is a past delivery. Launch a backfill from the Partitions tab, for live "
    "accuracy, drift and revisions. No forecast that was really published is displaced."
)


def forecast_job(data: DataSet, assets: Sequence[dg.AssetsDefinition]) -> Any:
    return dg.define_asset_job(
        data.named(FORECAST),
        selection=assets,
        description=None if data.declared else home.HOW_TO_RUN,
        executor_def=dg.in_process_executor,
    )


def replay_job(data: DataSet) -> dg.JobDefinition:
    """It has no assets: their pages show what is published, and a job of all assets stays whole."""

    @dg.op(**data.step("replay_delivery"), out=dg.Out(dg.Nothing))
    def replay_delivery(context: dg.OpExecutionContext) -> None:
        """Forecasts from the data up to `as_of`, and puts that on record."""
        run = data.run(context)
        context.add_output_metadata(stages.run_all(run))
        history.keep_up(context.instance, data, run)

    def config(date: str) -> dict[str, Any]:
        return data.config({"as_of": date, **dict.fromkeys(OF_TODAY)})

    @dg.job(
        name=data.named(REPLAY),
        description=_HOW_TO_REPLAY,
        config=dg.PartitionedConfig(
            history.deliveries(data), run_config_for_partition_key_fn=config
        ),
        executor_def=dg.in_process_executor,
    )
    def replay() -> None:
        replay_delivery()

    return replay
