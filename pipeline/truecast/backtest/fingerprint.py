"""Digests of data, settings and code, which tell whether earlier work still holds."""

import hashlib
import inspect
from functools import cache
from importlib.metadata import distributions
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd

from truecast.ingest import source_files
from truecast.kernels import kernel
from truecast.models import registry
from truecast.panel import Panel, Ragged
from truecast.prepare.history import horizon_of
from truecast.settings import ForecastSettings

_LIBRARIES = (
    *("numba", "numpy", "statsforecast", "statsmodels", "lightgbm", "mapie", "arch", "ruptures"),
    *("chronos-forecasting", "neuralforecast", "numpyro", "prophet"),
)
_AFTERWARDS = {"against", "against_columns", "total_by", "total_over"}  # these shape no forecast


def fingerprint(panel: Panel, settings: ForecastSettings, cutoff: int | None = None) -> str:
    """Of everything that can shape a forecast at `cutoff`, or else of the whole panel."""
    asked = _asked(settings) if cutoff is None else None
    cutoff = int(panel.ends.max()) if cutoff is None else cutoff
    ahead = cutoff + horizon_of(panel.calendar, settings)
    begun = panel.starts <= cutoff
    traits = panel.keys | panel.static | {"tier": panel.given_tiers}
    names = [*settings.models, *settings.compare, *settings.diagnose]
    parts = [
        _code(),
        asked,
        [_source(name) for name in names if ":" in name],
        panel.calendar,
        settings.model_dump_json(
            include=set(ForecastSettings.model_fields) - {"origins", *_AFTERWARDS}
        ),
        _digest(panel, panel.y, cutoff),
        {name: _digest(panel, x, cutoff) for name, x in panel.past.items()},
        {name: _digest(panel, x, ahead) for name, x in panel.known.items()},
        {
            name: int((pd.util.hash_array(column.astype(object)) * panel.hashes)[begun].sum())
            for name, column in traits.items()
            if column is not None
        },
    ]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def _asked(settings: ForecastSettings) -> list[str]:
    """What a run does with its forecasts, down to the content of the file that it compares."""
    paths = source_files(settings.against) if settings.against else []
    digests = [hashlib.sha256(path.read_bytes()).hexdigest() for path in paths]
    return [settings.model_dump_json(include=_AFTERWARDS), *digests]


@cache
def _code() -> str:
    sources = sorted(Path(str(files("truecast"))).rglob("*.py"))
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources))
    versions = [(name, found.version) for name in _LIBRARIES for found in distributions(name=name)]
    return f"{digest.hexdigest()} {versions}"


def _source(import_path: str) -> bytes:
    return Path(inspect.getfile(registry.load(import_path))).read_bytes()


def _digest(panel: Panel, column: Ragged, until: int) -> int:
    values = np.asarray(column.values, float)
    return int(_sum_of_hashes(values, column.offsets, panel.hashes, panel.starts, until))


@kernel
def _sum_of_hashes(
    values: np.ndarray, offsets: np.ndarray, ids: np.ndarray, starts: np.ndarray, until: int
) -> np.uint64:
    """Each value hashed with its id and period. A sum does not mind their order, or later ones."""
    total, bits = np.uint64(0), values.view(np.uint64)
    for row in range(len(ids)):
        for t in range(min(offsets[row + 1] - offsets[row], until - starts[row] + 1)):
            if not np.isnan(values[offsets[row] + t]):
                place = _mix(ids[row] + np.uint64(starts[row] + t))
                total += _mix(place ^ bits[offsets[row] + t])
    return total


@kernel
def _mix(x: np.uint64) -> np.uint64:
    """The finaliser of SplitMix64."""
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))
