"""Neural, foundation, Bayesian, count and paired-series models."""

from functools import partial
from typing import Any

from truecast.models.base import Entry


def _entry(path: str, suits: str, cost: float, **more: Any) -> Entry:
    return Entry(f"{__name__}.{path}", suits, cost, interval_method="native", **more)


_neural = partial(_entry, extra="neural")

NEURAL = {
    "nbeats": _neural("neural.networks:NBeats", "many long, related series", 1),
    "nbeats_interpretable": _neural(
        "neural.networks:InterpretableNBeats", "the same, split into trend and season", 1
    ),
    "deepar": _neural("neural.networks:DeepAR", "many related series, with covariates", 12),
    "tft": _neural("neural.networks:TFT", "static, past and known covariates together", 1),
    "mqrnn": _neural("neural.networks:MQRNN", "direct quantiles for many related series", 1),
}
COUNTS = {
    "inar": _entry("counts.inar:Inar", "small counts that carry over, such as stock or queues", 3),
    "zinar": _entry("counts.inar:ZeroInflatedInar", "the same, with many idle periods", 3),
    "poisson_ar": _entry("counts.glm:PoissonAR", "counts with a season or covariates", 5),
    "negbin_ar": _entry("counts.glm:NegativeBinomialAR", "the same, for lumpy counts", 5),
    "count_ekf": _entry("counts.ekf:CountEKF", "counts whose rate drifts", 8),
}
PAIRED = {
    "range_var": _entry("pairs.ranges:RangeVar", "a low and a high: VAR of centre and range", 4),
    "interval_ar": _entry("pairs.ranges:IntervalAR", "a low and a high that move as one (ACI)", 4),
    "threshold_interval_ar": _entry(
        "pairs.ranges:ThresholdIntervalAR", "the same, with two regimes (TACI)", 7
    ),
    "carr": _entry("pairs.ranges:Carr", "a low and a high whose range clusters, as in prices", 5),
    "error_correction": _entry(
        "pairs.cointegration:ErrorCorrection", "two series that wander together", 7
    ),
}
MODELS = {
    **NEURAL,
    "chronos": _entry("chronos:Chronos", "any series, with no training", 10, extra="foundation"),
    "bsts": _entry("bsts.model:Bsts", "short series that resemble their group", 3, extra="bayes"),
    "prophet": _entry("prophet:Prophet", "daily series with holidays", 60, extra="prophet"),
    **COUNTS,
    **PAIRED,
}
