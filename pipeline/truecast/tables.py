"""The tables that the forecasting stages hand to the warehouse, as Arrow schemas.

On a calendar with a time zone, the timestamps carry that zone. On one of numbered steps, whole
numbers take their place.
"""

from pathlib import Path

import numpy as np
import pyarrow as pa
import yaml

DBT_PROJECT = Path(__file__).with_name("dbt_project").resolve()
# The level of each quantile's column. dbt's metrics need the list too, so it is kept there.
_VARIABLES = yaml.safe_load((DBT_PROJECT / "dbt_project.yml").read_bytes())["vars"]
QUANTILES: dict[str, float] = _VARIABLES["quantiles"]
LEVELS = np.array(list(QUANTILES.values()))
MEDIAN = list(QUANTILES).index("q50")
DECILES = slice(2, -2)

_TEXT, _DATE, _FLAG = pa.string(), pa.timestamp("us"), pa.bool_()
_NUMBER, _COUNT = pa.float64(), pa.int32()
_DISTRIBUTION = dict.fromkeys(["mean", *QUANTILES], _NUMBER)
_FORECAST = {
    "model": _TEXT,
    "interval_method": _TEXT,
    "unique_id": _TEXT,
    "tier": _TEXT,
    "cutoff": _DATE,
    "ds": _DATE,
    "step": _COUNT,
    **_DISTRIBUTION,
}
_TOTAL = {
    "total_by": _TEXT,  # a column's name, `all`, or `unique_id` for each series alone
    "name": _TEXT,
    "series": _COUNT,
    "cutoff": _DATE,
    "first_ds": _DATE,
    "last_ds": _DATE,
    "first_step": _COUNT,
    "last_step": _COUNT,
    **_DISTRIBUTION,
    "period": _TEXT,  # such as `month`, or null for a span of steps
    "so_far": _NUMBER,
}
# What was known of a series when it was forecast.
_PROFILE = {
    "unique_id": _TEXT,
    "tier": _TEXT,
    "demand_class": _TEXT,  # smooth, erratic, intermittent, lumpy or no_demand
    "volume": _NUMBER,  # mean absolute value over the latest season
    "scale": _NUMBER,  # mean absolute seasonal-naive error; null where flat or a single point
    "squared_scale": _NUMBER,  # mean squared seasonal-naive error
    "is_count": _FLAG,  # whole, non-negative and small, so that quantiles tie with actuals
    "confidence": _NUMBER,  # chance of landing within tolerance of the median, over the horizon
}

SCHEMAS = {
    "series": pa.schema(
        {
            **_PROFILE,
            "first_ds": _DATE,
            "last_ds": _DATE,
            "length": _COUNT,
            "filled": _COUNT,
            "transform": _TEXT,  # log or none
            "adf_statistic": _NUMBER,
            "adf_pvalue": _NUMBER,
            "kpss_statistic": _NUMBER,
            "kpss_pvalue": _NUMBER,
            "verdict": _TEXT,  # stationary, detrend, difference, inconclusive or untested
            "differences": _COUNT,
            "seasonal_differences": _COUNT,
            "status": _TEXT,  # active, stopped or new
            "keys": pa.map_(_TEXT, _TEXT),  # the user's own key columns
        }
    ),
    # `y` is null in a gap.
    "observations": pa.schema(
        {"unique_id": _TEXT, "ds": _DATE, "y": _NUMBER, "y_used": _NUMBER, "is_filled": _FLAG}
    ),
    "forecasts": pa.schema({**_FORECAST, "confidence": _NUMBER, "is_verified": _FLAG}),
    # Only rows with a real actual. Every series has the published model's rows, a sample has
    # those of the other fast models, and a few of that sample have the slow models'.
    "backtests": pa.schema({**_FORECAST, "y": _NUMBER, "confidence": _NUMBER}),
    # A row for each series at each cutoff where it was backtested.
    "origins": pa.schema({**_PROFILE, "cutoff": _DATE, "is_sampled": _FLAG}),
    # A row for each pair in `backtests`. Its reach is `all` series, the `sample` or a `few`,
    # or the rows `given` in a file of the user's own forecasts.
    "candidates": pa.schema(
        {"model": _TEXT, "interval_method": _TEXT, "is_published": _FLAG, "reach": _TEXT}
    ),
    # Which model `ensemble` used in each tier at each cutoff, the latest included.
    "choices": pa.schema({"cutoff": _DATE, "tier": _TEXT, "model": _TEXT, "reason": _TEXT}),
    "fallbacks": pa.schema({"model": _TEXT, "unique_id": _TEXT, "cutoff": _DATE, "reason": _TEXT}),
    # Of the largest series. They add up to the mean as it was before any reconciliation.
    "drivers": pa.schema({"unique_id": _TEXT, "ds": _DATE, "driver": _TEXT, "effect": _NUMBER}),
    # Series that end on zeros or on an odd value. A run of zeros has a chance, and a value a
    # distance, in half-widths of a 95% interval.
    "anomalies": pa.schema(
        {"unique_id": _TEXT, "ds": _DATE, "periods": _COUNT}
        | dict.fromkeys(["y", "expected", "chance", "distance"], _NUMBER)
    ),
    # On demand. Past a series' last value, its demand is left to `forecasts`.
    "stockouts": pa.schema({"unique_id": _TEXT, "ds": _DATE, "sales": _NUMBER, "demand": _NUMBER}),
    # On demand: sums over steps and over series.
    "totals": pa.schema(_TOTAL),
    "total_backtests": pa.schema({**_TOTAL, "y": _NUMBER}),
    "reconciliations": pa.schema({"cutoff": _DATE, "method": _TEXT, "reason": _TEXT}),
    # A sample of each level, by every method.
    "level_backtests": pa.schema(
        {
            **dict.fromkeys(["total_by", "method", "name"], _TEXT),
            "cutoff": _DATE,
            "ds": _DATE,
            "step": _COUNT,
            **_DISTRIBUTION,
            **dict.fromkeys(["y", "scale", "squared_scale"], _NUMBER),
        }
    ),
    # On demand: for orders. Backtests have `y`, and are of the sample.
    "lead_time_demand": pa.schema(
        {
            **dict.fromkeys(["model", "unique_id", "tier"], _TEXT),
            "cutoff": _DATE,
            "lead_time": _COUNT,
            "service_level": _NUMBER,
            "is_count": _FLAG,
            **_DISTRIBUTION,
            "y": _NUMBER,
        }
    ),
    "stock": pa.schema(
        {"unique_id": _TEXT}
        | dict.fromkeys(["on_hand", "on_order", "pack_size", "minimum"], _NUMBER)
    ),
    # On demand, about each model's latest fit: named numbers, and named paths through time.
    "estimates": pa.schema({"model": _TEXT, "unique_id": _TEXT, "name": _TEXT, "value": _NUMBER}),
    "components": pa.schema(
        {"model": _TEXT, "unique_id": _TEXT, "ds": _DATE, "name": _TEXT, "value": _NUMBER}
    ),
}
