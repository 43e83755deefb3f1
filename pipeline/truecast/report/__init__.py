"""Self-contained pages of a build's results. They lay out dbt's metrics, and compute none."""
