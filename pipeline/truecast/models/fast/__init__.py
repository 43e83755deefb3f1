"""The models that run on every series, as Numba kernels or array code."""

from truecast.models.base import Entry

MODELS = {
    "ets": Entry(f"{__name__}.ets:Ets", "most series: nine forms of smoothing, weighed by AICc"),
    "ses": Entry(f"{__name__}.ets:Ets", "a drifting level", options={"forms": ["NN"]}),
    "holt": Entry(f"{__name__}.ets:Ets", "a lasting trend", options={"forms": ["AN"]}),
    "damped": Entry(f"{__name__}.ets:Ets", "a fading trend", options={"forms": ["DN"]}),
    "holt_winters": Entry(
        f"{__name__}.ets:Ets", "a trend and a season", options={"forms": ["AA", "AM"]}
    ),
    "theta": Entry(f"{__name__}.theta:Theta", "short or noisy series with a trend"),
    "ridge_ar": Entry(f"{__name__}.ridge_ar:RidgeAutoregression", "cycles and mean reversion"),
    "pooled_ar": Entry(
        f"{__name__}.pooled_ar:PooledAutoregression", "many alike series, or one long one"
    ),
    "multi_seasonal": Entry(
        f"{__name__}.multi_seasonal:MultiSeasonal", "daily, weekly and yearly cycles at once"
    ),
    "pooled_season": Entry(
        f"{__name__}.pooled_season:PooledSeason", "young series that share the panel's season"
    ),
    "intermittent": Entry(
        f"{__name__}.intermittent:Intermittent",
        "demand with many zeros",
        interval_method="empirical",
    ),
    "naive": Entry(f"{__name__}.baselines:Naive", "random walks, such as prices"),
    "seasonal_naive": Entry(f"{__name__}.baselines:SeasonalNaive", "the yardstick"),
    "drift": Entry(f"{__name__}.baselines:Drift", "random walks with a trend"),
    "moving_average": Entry(f"{__name__}.baselines:MovingAverage", "noise around a level"),
}
