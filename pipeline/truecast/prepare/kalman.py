"""Gap filling by the Rauch–Tung–Striebel smoother of a structural model: a level and a season."""

import numpy as np
from statsmodels.tsa.statespace.structural import UnobservedComponents

from truecast.core.panel import Ragged

MOST_HARMONICS = 6
# The level's share of the variance, of which the likeliest is taken. The rest is noise.
LEVEL_SHARES = (0.003, 0.03, 0.15, 0.5, 0.99)
SEASON_SHARE = 1e-3


def fill_gaps(y: Ragged, season: int) -> Ragged:
    filled = y.with_values(y.values.copy())
    for row in np.flatnonzero(np.isnan(y.reduce(np.add))).tolist():
        gaps = np.isnan(y[row])
        filled[row][gaps] = _smoothed(y[row], season)[gaps]
    return filled


def _smoothed(y: np.ndarray, season: int) -> np.ndarray:
    low, high = np.nanmin(y), np.nanmax(y)
    if low == high or np.isfinite(y).sum() < 3:
        return np.interp(np.arange(len(y)), np.flatnonzero(np.isfinite(y)), y[np.isfinite(y)])
    z = np.log(y) if low > 0 else y
    centre, unit = np.nanmean(z), np.nanstd(z)
    harmonics = min(season // 2, MOST_HARMONICS) if np.isfinite(y).sum() >= 2 * season else 0
    waves = [{"period": season, "harmonics": harmonics}] if harmonics else []
    model = UnobservedComponents((z - centre) / unit, "llevel", freq_seasonal=waves)
    model.ssm.filter_concentrated = True  # the filter finds the variances' common scale
    candidates = [[1 - share, share, *[SEASON_SHARE] * len(waves)] for share in LEVEL_SHARES]
    smoothed = model.smooth(max(candidates, key=model.loglike), return_ssm=True)
    path = centre + unit * (model["design"] @ smoothed.smoothed_state)[0]
    return np.clip(np.exp(path) if low > 0 else path, low, high)
