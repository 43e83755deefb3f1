"""The settings of a run that the engine never sees."""

from typing import Self

from pydantic import Field, model_validator

from truecast.core.settings.base import Section

DEFAULT_WAREHOUSE = "warehouse"
DEMO_WAREHOUSE = "demo-warehouse"
MAX_SHARDS = 10_000


class RunSettings(Section):
    """Where a run reads, works and publishes."""

    file: str = Field(min_length=1)
    """The file, folder, glob or URL that holds the series."""
    warehouse: str = Field(default=DEFAULT_WAREHOUSE, min_length=1)
    """The folder that holds truecast.duckdb."""
    sink: list[str] = []
    """A database or an object store to write the results to, as a URL. Repeat it for several."""
    sink_tables: list[str] = []
    """The tables to write there. By default forecasts, and totals, plan, orders and exceptions."""
    shards: int | None = Field(default=None, ge=1, le=MAX_SHARDS)
    """How many shards to forecast in. It changes no result."""
    scheduler: str | None = None
    """The address of a Dask scheduler whose workers share the warehouse folder."""
    retention: int | None = Field(default=None, ge=1)
    """Keep published forecasts, and Dagster's history, for this many days. By default, for good."""
    overrides: str | None = None
    """A CSV or xlsx file of your changes to the forecasts, which make the table `plan`."""
    overage_cost: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    """The cost of a unit too many, from which the best quantities follow."""
    underage_cost: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    """The cost of a unit too few."""

    @model_validator(mode="after")
    def _both_costs_or_neither(self) -> Self:
        if (self.overage_cost is None) != (self.underage_cost is None):
            raise ValueError("Give both overage_cost and underage_cost, or neither")
        return self
