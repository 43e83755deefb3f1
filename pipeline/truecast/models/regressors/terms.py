"""Regressors: tables with a named column a term, and a row for each period to the horizon."""

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from truecast.core.kernels import factorise
from truecast.models.per_series import Series

Harmonics = PositiveInt | None

MOST_HARMONICS, MOST_LONG_HARMONICS = 10, 4
POINTS_A_TERM = 2


def known_terms(series: Series, lags: int = 0) -> pd.DataFrame:
    columns = {
        lag_name(name, lag): _lagged(series, values, lag)
        for name, values in series.known.items()
        for lag in range(lags + 1)
    }
    return _table(series, columns)


def past_terms(series: Series, lags: int) -> pd.DataFrame:
    """Lagged by the whole horizon, so that no step needs a value from after the cutoff."""
    columns = {
        lag_name(name, lag): _lagged(series, values, lag)
        for name, values in series.past.items()
        for lag in range(series.horizon, series.horizon + lags + 1)
        if series.horizon + lags <= len(series.y) // 4
    }
    return _table(series, columns)


def lag_name(name: str, lag: int) -> str:
    return f"{name}[t-{lag}]" if lag else name


def harmonics_of(periods: list[float], most: Harmonics = None) -> dict[float, int]:
    """Many for the shortest cycle, and few for the others, which are seen fewer times."""
    usual = (MOST_HARMONICS, *[MOST_LONG_HARMONICS] * len(periods))
    return {p: min(int(p // 2), most or count) for p, count in zip(periods, usual, strict=False)}


def fourier_terms(series: Series, harmonics: dict[float, int]) -> pd.DataFrame:
    t = series.periods
    columns = {
        f"{wave.__name__}({k}/{period:.4g})": wave(2 * np.pi * (k * t % period) / period).round(12)
        for period, count in harmonics.items()
        for k in range(1, count + 1)
        for wave in (np.sin, np.cos)
    }
    return _table(series, columns)


def estimable(seen: pd.DataFrame) -> pd.Index:
    """The leading terms that the rows can bear, less any that earlier ones already span."""
    columns = np.ascontiguousarray(seen.to_numpy(float).T)
    if not len(columns):
        return seen.columns
    own_part = np.diag(factorise(np.vstack([columns, np.zeros(len(seen))]), 0.0))[:-1]
    is_new = own_part > 1e-5 * np.linalg.norm(columns, axis=1)
    return seen.columns[is_new][: len(seen) // POINTS_A_TERM]


def _lagged(series: Series, values: np.ndarray, lag: int) -> np.ndarray:
    """NaN only in the first `lag` rows: a gap holds the value before it."""
    filled = pd.Series(values, dtype=float).ffill().bfill().fillna(0)
    return np.concatenate([np.full(lag, np.nan), filled])[: len(series.y) + series.horizon]


def _table(series: Series, columns: dict[str, np.ndarray]) -> pd.DataFrame:
    return pd.DataFrame(columns, index=range(len(series.y) + series.horizon))
