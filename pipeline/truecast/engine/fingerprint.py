"""Digests of data, settings and code, which tell whether earlier work still holds."""

import hashlib
import inspect
import os
import site
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd

from truecast.core.kernels import kernel
from truecast.core.panel import Panel, Ragged
from truecast.core.settings import ForecastSettings, QualitySettings, ReadSettings, RunSettings
from truecast.core.settings.forecasting import TOTALS, horizon_of
from truecast.ingest import source_files
from truecast.models import registry

# Keys hold every setting but these, so a new one counts until it is shown not to matter.
_SHAPE_NO_RESULT = {*RunSettings.model_fields, *QualitySettings.model_fields}
_SHAPE_NO_FORECAST = {
    *_SHAPE_NO_RESULT,
    *ReadSettings.model_fields,  # except through the panel
    *("origins", "against", "against_columns", *TOTALS),
}


def fingerprint(
    panel: Panel, settings: ForecastSettings, cutoff: int | None = None, live: Sequence[str] = ()
) -> str:
    """Of everything that can shape a forecast at `cutoff`, or else any result of a whole run.

    `live` names the earlier runs whose errors the intervals adapt to.
    """
    named = filter(None, (settings.against, settings.stock)) if cutoff is None else []
    inputs = [path for source in named for path in source_files(source)]
    traits = panel.keys | panel.static | {"tier": panel.given_tiers}
    traits |= panel.labels if cutoff is None else {}
    is_whole = cutoff is None
    ignored = _SHAPE_NO_RESULT if cutoff is None else _SHAPE_NO_FORECAST
    cutoff = int(panel.reaches.max()) if cutoff is None else cutoff
    ahead = cutoff + horizon_of(panel.calendar, settings)
    begun = panel.starts <= cutoff
    names = [*settings.models, *settings.compare, *settings.diagnose]
    own_models = [Path(inspect.getfile(registry.load(name))) for name in names if ":" in name]
    parts = [
        _code(),
        [hashlib.sha256(path.read_bytes()).hexdigest() for path in (*inputs, *own_models)],
        list(live),
        (ahead - cutoff, settings.has_totals),
        panel.calendar,
        settings.model_dump(include={"holidays"}),  # their names, which no covariate holds
        settings.model_dump_json(exclude=ignored),
        _digest(panel, panel.y, cutoff),
        is_whole and panel.stockouts and _digest(panel, panel.stockouts, cutoff),
        is_whole and panel.new_items and fingerprint(panel.new_items, settings),
        {name: _digest(panel, x, cutoff) for name, x in panel.past.items()},
        {name: _digest(panel, x, ahead) for name, x in panel.known.items()},
        {
            name: int((_hashes(panel, column) * panel.hashes)[begun].sum())
            for name, column in traits.items()
            if column is not None
        },
    ]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


@cache
def source_digest() -> str:
    sources = sorted(Path(str(files("truecast"))).rglob("*.py"))
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()


@cache
def _code() -> str:
    """Ours, and the version of every installed library, as a user's model may call any."""
    # Not `sys.path`, which grows as libraries load.
    folders = *site.getsitepackages(), site.getusersitepackages()
    folders += tuple(filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)))
    libraries = {path.name for folder in folders for path in Path(folder).glob("*-info")}
    return f"{source_digest()} {sorted(libraries)}"


def _hashes(panel: Panel, column: np.ndarray) -> np.ndarray:
    return panel.hashes if column is panel.ids else pd.util.hash_array(column.astype(object))


def _digest(panel: Panel, x: Ragged, until: int) -> int:
    return _sum_of_hashes(np.asarray(x.values, float), x.offsets, panel.hashes, panel.starts, until)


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
