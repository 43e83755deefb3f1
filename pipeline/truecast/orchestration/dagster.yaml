# Dagster's instance settings. Each warehouse gets a copy, which is yours to edit.
telemetry:
  enabled: false
nux:
  enabled: false
# Steps report through events, so there is no console output to capture.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
event_log_storage:
  module: truecast.orchestration.event_log
  class: EventLog
  config:
    base_dir: {env: DAGSTER_HOME}
python_logs:
  python_log_level: INFO
# A warehouse takes one run at a time, so the rest of a backfill waits in the queue.
concurrency:
  runs:
    tag_concurrency_limits:
      - {key: dagster/backfill, value: {applyLimitPerUniqueValue: true}, limit: 1}
