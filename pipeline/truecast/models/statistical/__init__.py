"""The standard statistical methods, mostly from libraries."""

from truecast.models.base import Entry

_NIXTLA = f"{__name__}.nixtla:StatsForecastModel"

MODELS = {
    "auto_ets": Entry(_NIXTLA, "trend and one season", 70, {"name": "AutoETS"}),
    "auto_arima": Entry(_NIXTLA, "autocorrelated series", 600, {"name": "AutoARIMA"}),
    "auto_ces": Entry(_NIXTLA, "long trends and one season", 60, {"name": "AutoCES"}),
    "auto_theta": Entry(_NIXTLA, "short, trending series", 25, {"name": "AutoTheta"}),
}
