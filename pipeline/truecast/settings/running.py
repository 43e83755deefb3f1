from truecast.settings.base import Section


class RunSettings(Section):
    """Where a run reads, works and publishes."""

    file: str
    """The file, folder or glob that holds the series."""
    warehouse: str = "warehouse"
    """The folder that holds truecast.duckdb."""
    shards: int | None = None
    """How many shards to forecast in. It changes no result."""
