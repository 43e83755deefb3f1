"""What a warehouse remembers of every run: Parquet, in a folder a table and a file a run."""

import pyarrow as pa

from truecast import tables
from truecast.quality.records import ALERTS_SCHEMA, CHECKS_SCHEMA

_TEXT, _NUMBER, _COUNT = pa.string(), pa.float64(), pa.int64()
_MOMENT = pa.timestamp("us", tz="UTC")

RUNS_SCHEMA = pa.schema(
    {
        "run_id": _TEXT,  # Dagster's
        "status": _TEXT,  # succeeded, stopped (by its input), failed or interrupted (killed)
        "message": _TEXT,  # why it did not succeed
        "started_at": _MOMENT,
        "finished_at": _MOMENT,
        "source": _TEXT,
        "frequency": _TEXT,
        "horizon": _COUNT,
        "series": _COUNT,
        "observations": _COUNT,
        "origins": _COUNT,
        "shards": _COUNT,
        "settings": _TEXT,  # JSON
        "fingerprint": _TEXT,  # of the data, the forecast settings and the code
        "version": _TEXT,  # of truecast
        "format_version": _COUNT,
    }
)
# Each published forecast, with what it takes to score it once its actual arrives.
PUBLISHED_SCHEMA = pa.schema(
    [
        ("run_id", _TEXT),
        *tables.SCHEMAS["forecasts"],
        ("scale", _NUMBER),
        ("is_count", pa.bool_()),
    ]
)
SCHEMAS = {
    "runs": RUNS_SCHEMA,
    "quality_checks": CHECKS_SCHEMA,
    "alerts": ALERTS_SCHEMA,
    "published": PUBLISHED_SCHEMA,
    # What the run's backtest said to expect of its published forecast, by tier and step.
    "promised": pa.schema(
        {
            "run_id": _TEXT,
            "tier": _TEXT,
            "step": pa.int32(),
            "scored": _COUNT,
            "mase": _NUMBER,
            "crps": _NUMBER,
            "bias": _NUMBER,
            "coverage_80": _NUMBER,
            "coverage_95": _NUMBER,
        }
    ),
}
