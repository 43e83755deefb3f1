"""What the names of columns and rows usually mean. Names only support what the data shows."""

import re
from collections.abc import Callable

_TIME = (
    r"ds|dt|date|dates|datetime|timestamp|ts|time|period|day|week|month|quarter|year|epoch"
    r"|datum|zeit|fecha|data|periode|période|periodo|日期|日付|дата"
)
_PARTS = {
    "year": r"year|yr|yyyy|jahr|année|annee|año|ano|anno|jaar|år",
    "quarter": r"quarter|qtr|quartal|trimestre",
    "month": r"month|mo|mon|mnth|monat|mois|mes|mês|mese|maand",
    "week": r"week|wk|woche|kw|semaine|semana",
    "day": r"day|dy|tag|jour|dia|día|giorno|dag",
    "hour": r"hour|hr|hour ending|stunde|heure|hora",
    "minute": r"minute",
    "period": r"period",
    "weekday": r"weekday|day ?of ?(?:week|month)|week ?of ?year|dow",
    "ordinal": r"day ?of ?year|doy",
}
_ANY_PART = "(?:fiscal |iso )?(?:{})(?: no| num| number| name)?".format(
    "|".join(f"(?P<{part}>{names})" for part, names in _PARTS.items())
)
_CODE = r"(?:.* )?(?:id|ids|key|code|sku|ean|upc|asin|zip|fips)|.+ (?:no|nr|nbr|num|number)"
_SUBJECT = (
    r"(?:series|item|product|article|part|material|store|shop|branch|dept|department|site|station"
    r"|sensor|meter|device|location|region|country|state|city|customer|account|ticker|symbol"
    r"|keyword|entity)(?: ?(?:name|id))?|name"
)
_DOCUMENT = (
    r"(?:.* )?(?:transaction|trans|txn|receipt|ticket|bill|check|order|invoice|booking|row|line"
    r"|record|bon|beleg)(?: ?(?:no|nr|num|number|nummer|id|ref))?"
)
_VALUE = r"y|value|values|obs value|target"
_SALES = (
    r"(?:.* )?(?:sales|sold|qty|quantity|units|orders|demand|revenue|amount|menge|umsatz)(?: .*)?"
)
BARE_TOTAL = (
    r"(?:(?:sub|grand |overall )?totals?|totale|totaal|total g[eé]n[eé]ral|sum|summe|gesamt\pL*"
    r"|insgesamt|合計|合计|总计|итого):?"
)
TOTAL = rf"(?:.*[ (])?(?:{BARE_TOTAL}|average)(?:[ )].*)?"


def _means(pattern: str, name: str) -> re.Match[str] | None:
    return re.fullmatch(pattern, re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).strip().lower())


def _named(pattern: str) -> Callable[[str], bool]:
    return lambda name: bool(_means(pattern, name))


def date_part(name: str) -> str | None:
    """Such as "month" for a column named Monat."""
    found = _means(_ANY_PART, name)
    return found.lastgroup if found else None


is_time, is_value, is_sales = map(_named, (_TIME, _VALUE, _SALES))
is_step = _named(rf"(?:{_TIME}|hour|t|(?:time ?)?step)(?: (?:no|number|id|idx|index))?")
mentions_time = _named(rf"(?:.* )?(?:{_TIME}|{_PARTS['year']}|{_PARTS['month']})(?: .*)?|.*date")
is_id = _named(f"{_CODE}|{_SUBJECT}")
# The number of a row, or of a document such as a receipt.
is_serial = _named(f"{_CODE}|{_DOCUMENT}|no|nr|index|unnamed 0|")
# A name that software gave, such as that of a frame's index.
is_unnamed = _named(r"column \d+|unnamed \d+|index(?: level \d+)?|level \d+|row ?names?|row|no|x|")
