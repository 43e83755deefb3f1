"""The columns that the settings name, as the table spells them."""

from typing import Any

from truecast.core.errors import InputError
from truecast.core.settings import ReadSettings
from truecast.core.wording import quoted
from truecast.ingest.layout.dated_names import dates_in_names
from truecast.ingest.sources.source import Source


def spelled_as_in(source: Source, settings: ReadSettings) -> ReadSettings:
    spelled: dict[str, Any] = {}
    for field in ("id", "time", "value", "tier_column", "stockout", "static", "past", "known"):
        given, flag = getattr(settings, field), "--" + field.replace("_", "-")
        if isinstance(given, str):
            spelled[field] = source.find(given, flag)
        elif given and _names_columns(field, given, source):
            spelled[field] = list(dict.fromkeys(source.find(name, flag) for name in given))
    settings = settings.model_copy(update=spelled)
    roles = [*settings.id, *settings.value, *settings.past, *settings.known]
    roles += filter(None, [settings.time, settings.stockout])
    for name in roles:
        if roles.count(name) > 1:
            raise InputError(f"The column {quoted(name)} is named for two roles. Keep one.")
    return settings


def _names_columns(field: str, given: list[str], source: Source) -> bool:
    """Unlike --id none, or --value sales for columns such as "Sales Jan 2024"."""
    if field == "value":
        variables = {dated.variable for dated in dates_in_names(source.names).values()}
        return not {name.lower() for name in given} <= variables - set(map(str.lower, source.names))
    return (field, given) != ("id", ["none"])
