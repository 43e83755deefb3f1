"""Ways to put quantiles around a median, all behind `IntervalMethod`."""

from pkgutil import resolve_name

from truecast.intervals.base import IntervalMethod, Uncalibrated

_METHODS = {
    "conformal": "conformal:SplitConformal",
    "aci": "adaptive:AdaptiveConformal",
    "analytic": "model_based:Analytic",
    "bootstrap": "model_based:Bootstrap",
    "cqr": "learned:ConformalizedQuantileRegression",
    "enbpi": "learned:EnbPI",
}


def fit_method(name: str, past: Uncalibrated, live: Uncalibrated | None = None) -> IntervalMethod:
    method = resolve_name(f"{__name__}.{_METHODS[name]}")
    return method(past, live) if name == "aci" else method(past)
