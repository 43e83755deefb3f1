"""Forecast one series or millions, and know how far to trust each number."""

from typing import Any

from truecast.errors import InputError

__all__ = ["InputError", "forecast"]


def __getattr__(name: str) -> Any:
    """The engine takes a second to import, which the quick commands should not pay."""
    if name == "forecast":
        from truecast.api import forecast

        return forecast
    raise AttributeError(name)
