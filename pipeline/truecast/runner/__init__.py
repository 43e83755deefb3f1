"""The stages of a run, its lock and its state. Nothing here knows Dagster."""
