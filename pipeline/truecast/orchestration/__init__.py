"""The Dagster job, its schedule and its sensors. No other package imports Dagster."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from truecast.orchestration.assembly import build_definitions

__all__ = ["build_definitions"]


def __getattr__(name: str) -> Any:
    """Dagster takes seconds to import, which `truecast ui` should not pay before it starts."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return resolve_name(f"{__name__}.assembly:{name}")
