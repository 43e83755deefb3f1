# Keeps telemetry off when `dagster dev -w workspace.yaml` runs here without a DAGSTER_HOME.
telemetry:
  enabled: false
nux:
  enabled: false
