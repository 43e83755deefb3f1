from pydantic import Field

from truecast.settings.base import Section

DEFAULT_WAREHOUSE = "warehouse"
MAX_SHARDS = 10_000


class RunSettings(Section):
    """Where a run reads, works and publishes."""

    file: str = Field(min_length=1)
    """The file, folder or glob that holds the series."""
    warehouse: str = Field(DEFAULT_WAREHOUSE, min_length=1)
    """The folder that holds truecast.duckdb."""
    shards: int | None = Field(None, ge=1, le=MAX_SHARDS)
    """How many shards to forecast in. It changes no result."""
    scheduler: str | None = None
    """The address of a Dask scheduler whose workers share the warehouse folder."""
    retention: int | None = Field(None, ge=1)
    """Keep published forecasts for this many days. By default they are kept for good."""
