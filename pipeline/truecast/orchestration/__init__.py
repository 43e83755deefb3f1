"""The Dagster job, its schedule and its sensors. No other package imports Dagster."""
