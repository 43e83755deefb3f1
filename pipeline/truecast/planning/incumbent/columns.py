"""What each column of a file of forecasts holds, going by its name."""

import re
from dataclasses import dataclass

from truecast.core.errors import InputError
from truecast.core.wording import listed
from truecast.ingest import vocabulary
from truecast.ingest.layout.head import Head
from truecast.ingest.sources.source import Source
from truecast.planning.files import ID, key_columns, named, words
from truecast.tables import QUANTILES

FLAG = "--against-columns"
_ROLES = {
    "cutoff": r"(forecast )?(cut ?off|origin)( date| time)?|last (actual|observed|seen)( date)?",
    "made": r"(forecast |date )?(made|created|issued?|run|generated|snapshot|as ?of|vintage)"
    r"( on| at| date| time)?|version",
    "system": r"system|model|method|source",
    "id": ID,
}
_POINT = r"(point )?(forecasts?|fcst|fc|prediction)( qty| value)?|predicted|y ?hat|point|mean"
_NO_FORECAST = r"y|actuals?( .*)?|step|horizon|h|lag|lead|.*(lower|upper|error)"
_QUANTILE = (
    r"(?:(?P<system>.+) )??(?:(?:(?:q|p|quantile) ?|(?=0\.|[\d.]+%))(?P<level>\d+(?:\.\d+)?)%?"
    r"|(?:(?P<low>lo|low|lower)|hi|high|upper) ?(?P<width>\d\d)%?|median)"
)
_BY_LEVEL = {level: column for column, level in QUANTILES.items()}


@dataclass(frozen=True)
class Columns:
    roles: dict[str, str]  # `date`, one of `cutoff` and `made`, and perhaps `system` and `id`
    keys: list[str]  # as many as the panel has, or none if there is an id
    numbers: dict[str, tuple[str, str]]  # by column: its system, and `mean` or its quantile

    @property
    def labels(self) -> list[str]:
        return [*self.roles.values(), *self.keys]


def find_columns(source: Source, head: Head, keys: list[str], given: dict[str, str]) -> Columns:
    if unknown := sorted(set(given) - {*_ROLES, "date", "mean", *QUANTILES}):
        raise InputError(
            f"{FLAG} takes id, cutoff, made, date, system, mean and quantiles such as q10, "
            f"not {listed(unknown)}."
        )
    roles = {role: source.find(name, FLAG) for role, name in given.items()}
    numbers = {roles.pop(slot): ("", slot) for slot in ("mean", *QUANTILES) if slot in roles}
    own = [] if "id" in roles else key_columns(head.names, keys)
    free = [name for name in head.names if name not in (*roles.values(), *numbers, *own)]
    for role, pattern in _ROLES.items():
        is_settled = role in roles or (role in ("cutoff", "made") and {"cutoff", "made"} & {*roles})
        found = named(pattern, free)
        if found and not is_settled and not (role == "id" and own):
            roles[role] = found[0]
        free = [name for name in free if name not in found]
    roles |= _dates(roles, [name for name in free if _is_dated(head, name)], head)
    free = [name for name in free if name not in roles.values()]
    numbers = numbers or _forecasts([name for name in free if head.is_numeric(name)])
    if not numbers:
        raise InputError(_missing("the forecast", "mean", head))
    return Columns(roles, own, numbers)


def _is_dated(head: Head, name: str) -> bool:
    if name in ("ds", "t"):
        return head.is_dated(name) or head.is_stepped(name)
    return head.is_dated(name) and (vocabulary.mentions_time(name) or not head.is_numeric(name))


def _dates(roles: dict[str, str], dated: list[str], head: Head) -> dict[str, str]:
    """Beside a second date, "forecast date" is the day that it was made."""
    found = {}
    if not {"cutoff", "made"} & {*roles}:
        made = [name for name in dated if words(name) == "forecast date"]
        if not made or len(dated) + ("date" in roles) < 2:
            raise InputError(_missing("the last date that each forecast knew of", "cutoff", head))
        found["made"] = dated.pop(dated.index(made[0]))
    if "date" not in roles:
        if len(dated) != 1:
            raise InputError(_missing("the date that is forecast", "date", head))
        found["date"] = dated[0]
    return found


def _forecasts(names: list[str]) -> dict[str, tuple[str, str]]:
    """Without a column such as `forecast` or `p50`, each column of numbers is a system."""
    found = {}
    for name in names:
        text = words(name)
        if quantile := re.fullmatch(_QUANTILE, text):
            system = quantile["system"] or ""
            if column := _BY_LEVEL.get(round(_level(quantile), 4)):
                found[name] = "" if re.fullmatch(_POINT, system) else system, column
        elif re.fullmatch(_POINT, text):
            found[name] = "", "mean"
        elif not (
            re.fullmatch(_NO_FORECAST, text)
            or vocabulary.is_id(name)
            or vocabulary.is_unnamed(name)
        ):
            found[name] = text, "mean"
    is_plain = {("", "mean"), ("", "q50")} & {*found.values()}
    kept = {name: slot for name, slot in found.items() if not (is_plain and slot[0])}
    if twins := [name for name in kept if list(kept.values()).count(kept[name]) > 1]:
        raise InputError(f"The columns {listed(twins)} mean the same. Choose with {FLAG}.")
    return kept


def _level(quantile: re.Match[str]) -> float:
    if width := quantile["width"]:
        return 0.5 + int(width) / (-200 if quantile["low"] else 200)
    digits = quantile["level"] or "50"
    if digits.startswith("0."):
        return float(digits)
    return float(digits) / (1000 if re.fullmatch(r"\d{3}", digits) else 100)


def _missing(what: str, role: str, head: Head) -> str:
    return (
        f"It is not clear which of {listed(head.names, 20)} holds {what}. "
        f"Name it with {FLAG} {role}=COLUMN."
    )
