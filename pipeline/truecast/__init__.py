"""Forecast one series or millions, and know how far to trust each number."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from truecast.core.errors import InputError

if TYPE_CHECKING:
    from truecast.api import forecast, run
    from truecast.engine.forecaster import Forecaster

__all__ = ["Forecaster", "InputError", "forecast", "run"]


def __getattr__(name: str) -> Any:
    """The engine takes a second to import, which the quick commands should not pay."""
    if name == "orchestration":
        return resolve_name(f"truecast.{name}")
    if name not in __all__:
        raise AttributeError(f"module 'truecast' has no attribute {name!r}")
    return resolve_name(f"truecast.api:{name}")


def __dir__() -> list[str]:
    return __all__
