"""What Dagster itself remembers of a data set: the deliveries to replay, and past runs."""

import dagster as dg

from truecast.orchestration.data_set import FORECAST, REPLAY, DataSet
from truecast.runner.replay import past_deliveries
from truecast.runner.run import Run


def deliveries(data: DataSet) -> dg.DynamicPartitionsDefinition:
    """Only the data knows its calendar."""
    return dg.DynamicPartitionsDefinition(name=data.named("deliveries"))


def offer(instance: dg.DagsterInstance, data: DataSet, dates: list[str]) -> None:
    instance.add_dynamic_partitions(str(deliveries(data).name), dates)


def keep_up(instance: dg.DagsterInstance, data: DataSet, run: Run) -> None:
    offer(instance, data, past_deliveries(run.warehouse))
    if (days := run.settings.retention) and (expired := run.warehouse.record.older_than(days)):
        for old in instance.get_runs(dg.RunsFilter(run_ids=expired)):
            if old.is_finished and _is_ours_alone(old, data):
                instance.delete_run(old.run_id)


def _is_ours_alone(run: dg.DagsterRun, data: DataSet) -> bool:
    """A run of a team's own job is their history, even if our assets were in it."""
    if not data.declared or run.job_name in map(data.named, (FORECAST, REPLAY)):
        return True
    return bool(run.asset_selection) and all(
        key.path[0] == data.name for key in run.asset_selection or ()
    )
