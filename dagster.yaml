# For `dagster dev -w workspace.yaml` without a DAGSTER_HOME.
telemetry:
  enabled: false
nux:
  enabled: false
