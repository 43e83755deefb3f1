"""Everything that Dagster loads."""

import dagster as dg

from truecast.orchestration import assets, automation, home, marts
from truecast.orchestration.resource import RunResource

definitions = dg.Definitions(
    assets=dg.load_assets_from_modules([assets, marts]),
    jobs=[dg.define_asset_job(automation.JOB, description=home.HOW_TO_RUN)],
    schedules=[automation.on_schedule],
    sensors=[automation.on_new_data, automation.on_crash, automation.on_new_settings],
    # Shard names are kept on disk, so that a failed shard can be re-executed alone.
    resources={"run": RunResource(**automation.SHOWN), "io_manager": dg.FilesystemIOManager()},
    # Each stage uses every core by itself, and a process a step would cost seconds.
    executor=dg.in_process_executor,
)
