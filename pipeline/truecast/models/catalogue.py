"""Every built-in model: where its class is, what it suits and what it costs. It imports none."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Entry:
    path: str  # module:Class, imported only when the model is used
    suits: str
    # Rough milliseconds to fit 100 monthly points; budgets are counted in it. None marks a fast
    # model, which can run on every series at many origins.
    cost: float | None = None
    interval_method: str = "analytic"  # how its own quantiles come about
    options: dict[str, Any] = field(default_factory=dict)
    extra: str | None = None  # the package extra that installs what it needs

    def costs(self, lengths: np.ndarray, season: int) -> np.ndarray:
        """Of fitting series of these lengths. Counted, never timed, so that runs repeat."""
        return (self.cost or 0) * (0.5 + lengths / 200) * max((season / 12) ** 1.5, 0.5)


def _entry(
    family: str,
    path: str,
    suits: str,
    cost: float | None = None,
    method: str = "analytic",
    extra: str | None = None,
    **options: Any,
) -> Entry:
    return Entry(f"truecast.models.{family}.{path}", suits, cost, method, options, extra)


_fast, _statistical = partial(_entry, "fast"), partial(_entry, "statistical")
_specialist = partial(_entry, "specialist", method="native")
_calendar = partial(_entry, "calendar", method="native")
_ets = partial(_fast, "ets:Ets")
_nixtla = partial(_statistical, "nixtla:StatsForecastModel")
_arima = partial(_statistical, "arima.model:Arima", log=False)
_ar = partial(_statistical, "autoregression:Autoregression", cost=5, method="bootstrap")
_regimes = partial(_statistical, "regimes.model:MarkovSwitching", cost=40, method="simulated")
_demand = partial(_statistical, "croston:DemandRate", cost=1, method="empirical")
_neural = partial(_entry, "specialist.neural", method="native", extra="neural")
_counts = partial(_entry, "specialist.counts", method="native")
_pairs = partial(_entry, "specialist.pairs", method="native")

FAST = {
    "ets": _ets("most series: nine forms of smoothing, weighed by AICc"),
    "ses": _ets("a drifting level", forms=["NN"]),
    "holt": _ets("a lasting trend", forms=["AN"]),
    "damped": _ets("a fading trend", forms=["DN"]),
    "holt_winters": _ets("a trend and a season", forms=["AA", "AM"]),
    "theta": _fast("theta:Theta", "short or noisy series with a trend"),
    "ridge_ar": _fast("ridge_ar:RidgeAutoregression", "cycles and mean reversion"),
    "pooled_ar": _fast("pooled_ar:PooledAutoregression", "many alike series, or one long one"),
    "multi_seasonal": _fast("multi_seasonal:MultiSeasonal", "several cycles at once"),
    "pooled_season": _fast("pooled_season:PooledSeason", "young series in a seasonal panel"),
    "intermittent": _fast("intermittent:Intermittent", "demand with many zeros", None, "empirical"),
    "naive": _fast("baselines:Naive", "random walks, such as prices"),
    "seasonal_naive": _fast("baselines:SeasonalNaive", "the baseline"),
    "drift": _fast("baselines:Drift", "random walks with a trend"),
    "moving_average": _fast("baselines:MovingAverage", "noise around a level"),
}
CALENDAR = {
    "gaussian_process": _calendar(
        "gaussian_process:GaussianProcess", "holidays and short histories", 3
    ),
    "boosted": _calendar("boosted:BoostedTrees", "promotions, prices, weather and holidays", 1),
}
FEWEST_A_YEAR = {"gaussian_process": 12, "boosted": 25}  # periods
STATISTICAL = {
    "auto_ets": _nixtla("trend and one season", 70, name="AutoETS"),
    "auto_arima": _arima("autocorrelated series", 600),
    "auto_ces": _nixtla("long trends and one season", 60, name="AutoCES"),
    "auto_theta": _statistical("theta:AutoTheta", "short, trending series", 25, name="AutoTheta"),
    "arima": _arima("an order that you know", 15, order=(1, 1, 1)),
    "sarima": _arima("a known seasonal order", 40, order=(0, 1, 1), seasonal_order=(0, 1, 1)),
    "regression": _statistical("regression:Regression", "effects that you want to read", 10),
    "dynamic_regression": _statistical(
        "arima.model:DynamicRegression", "covariates, long cycles", 150
    ),
    "ar": _ar("short memory"),
    "ar_direct": _ar("long series at long horizons", strategy="direct"),
    "ar_polynomial": _ar("nonlinear dynamics with little noise", degree=2),
    "arfima": _statistical(
        "autoregression:FractionalAutoregression", "long memory", 5, "bootstrap"
    ),
    "mstl": _statistical("seasonal:Mstl", "several cycles that change shape", 10),
    "tbats": _statistical("seasonal:Tbats", "several smooth cycles", 500),
    "structural": _statistical("structural:Structural", "gaps, and parts to read", 25),
    "markov_ar": _regimes("dynamics that switch, as in a recession"),
    "hmm": _regimes("states that come and go", lags=0),
    "changepoint": _statistical("changepoints:Changepoints", "a level that jumps", 1),
    "garch": _statistical("garch:Garch", "prices, whose volatility clusters", 30, "simulated"),
    "croston": _demand("steady, sparse demand", name="CrostonClassic"),
    "sba": _demand("sparse demand, without Croston's bias", name="CrostonSBA"),
    "tsb": _demand("sparse demand that may die out", name="TSB", alpha_d=0.1, alpha_p=0.1),
    "adida": _demand("sparse demand, smoothed in buckets", name="ADIDA"),
    "imapa": _demand("sparse demand, in buckets of several sizes", name="IMAPA"),
    "lightgbm": _statistical("boosting:Boosting", "many series with covariates", 5, "native"),
}
NEURAL = {
    "nbeats": _neural("networks:NBeats", "many long, related series", 1),
    "nbeats_interpretable": _neural("networks:InterpretableNBeats", "the same, with its parts", 1),
    "deepar": _neural("networks:DeepAR", "many related series, with covariates", 12),
    "tft": _neural("networks:TFT", "static, past and known covariates together", 1),
    "mqrnn": _neural("networks:MQRNN", "direct quantiles for many related series", 1),
}
COUNTS = {
    "inar": _counts("inar:Inar", "small counts that carry over, such as stock or queues", 3),
    "zinar": _counts("inar:ZeroInflatedInar", "the same, with many idle periods", 3),
    "poisson_ar": _counts("glm:PoissonAR", "counts with a season or covariates", 5),
    "negbin_ar": _counts("glm:NegativeBinomialAR", "the same, for lumpy counts", 5),
    "count_ekf": _counts("ekf:CountEKF", "counts whose rate drifts", 8),
}
PAIRED = {
    "range_var": _pairs("ranges:RangeVar", "a low and a high: VAR of centre and range", 4),
    "interval_ar": _pairs("ranges:IntervalAR", "a low and a high that move as one (ACI)", 4),
    "threshold_interval_ar": _pairs("ranges:ThresholdIntervalAR", "the same, in regimes (TACI)", 7),
    "carr": _pairs("ranges:Carr", "a low and a high whose range clusters, as in prices", 5),
    "error_correction": _pairs("cointegration:ErrorCorrection", "two series that move together", 7),
}
SPECIALIST = {
    **NEURAL,
    "chronos": _specialist("chronos:Chronos", "any series, untrained", 10, extra="foundation"),
    "bsts": _specialist("bsts.model:Bsts", "short series like their group", 3, extra="bayes"),
    "prophet": _specialist("prophet:Prophet", "daily series with holidays", 60, extra="prophet"),
    **COUNTS,
    **PAIRED,
}
MODELS = FAST | CALENDAR | STATISTICAL | SPECIALIST
