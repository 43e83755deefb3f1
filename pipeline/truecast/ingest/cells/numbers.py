"""Numbers as people write them: 1,234.5, 1.234,5 €, (12), 3.4K, <1 and marks for no value."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from truecast.core.errors import InputError
from truecast.core.wording import quoted
from truecast.ingest.cells.text import Labels, as_text, matches

UNREADABLE = np.inf  # what a cell that is neither a number nor missing reads as
_FLAG = r"(?: [bcdefprsuz]{1,3}| ?[@|][A-Z]| ?\([a-z]\)| ?\[[a-z]\]|\*+)+"  # such as provisional
MISSING = (
    rf"|(?:[-–—.:?*]+|#?n[/.]? ?[ad]\.?|x)(?:{_FLAG})?|: [a-z]+"
    r"|\(na\)|<na>|-?nan|null|none|missing|no data|\\n"
)
_CURRENCY = (
    r"(?:us|[acr]|au|ca|nz|hk|mx)?\p{Sc}|usd|eur|gbp|chf|jpy|cny|inr|[ac]ad|aud|nzd|brl|mxn|zar"
    r"|[sdn][eko]k|pln|czk|huf|kr\.?|rs\.?|fr\.|zł|kč|円|元"
)
# Each leaves the cell closer to a sign, digits with their marks, and a multiplier.
_REWRITES = (
    (r"[−–]", "-"),
    (rf"(\d)(?:{_FLAG})$", r"\1"),
    (rf"(?i)^([-+(<]? ?)(?:{_CURRENCY}) *", r"\1"),
    (rf"(?i) *(?:{_CURRENCY}|%|°[cf]?)(\)?)$", r"\1"),
    (r"^\((.+)\)$|^(.*\d) ?-$", r"-\1\2"),
    (r"^'|^([-+<]) +", r"\1"),
    (r"(\d)[ '’](\d\d\d)", r"\1\2"),
    (r"(\d)[ '’](\d\d\d)", r"\1\2"),  # matches cannot overlap, so one pass skips every other group
)
_MULTIPLIERS = {"k": 1e3, "K": 1e3, "M": 1e6, "B": 1e9, "bn": 1e9}
_GROUPING = {".": ",", ",": "."}
_MARKS: dict[str | None, str] = {"point": ".", "comma": ","}


def _pattern(decimal: str) -> str:
    group = f"[{_GROUPING[decimal]}]"
    whole = rf"\d+|[1-9]\d{{0,2}}(?:{group}\d\d\d)+|[1-9]\d?(?:{group}\d\d)+{group}\d\d\d"
    figure = rf"[-+]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"
    return rf"(?P<under><?)(?P<figure>{figure}) ?(?P<times>{'|'.join(_MULTIPLIERS)}|)"


def _bare(text: pa.Array) -> pa.Array:
    if matches(text, r"-?[\d.,]*").all():
        return text
    text = pc.utf8_normalize(text, "NFKC")
    for pattern, replacement in _REWRITES:
        text = pc.replace_substring_regex(text, pattern, replacement)
    return text


def is_number(text: pa.Array) -> np.ndarray:
    """Which cells are numbers under either decimal mark."""
    bare = _bare(text)
    return matches(bare, _pattern(".")) | matches(bare, _pattern(","))


@dataclass(frozen=True)
class NumberFormat:
    decimal: str = "."
    missing: Sequence[str] = ()  # the user's own marks, beside the usual ones

    def read(self, cells: pa.Array) -> np.ndarray:
        """Floats, with NaN where a cell is missing and UNREADABLE where it is no number."""
        try:
            values = self._read_plain(cells)
        except pa.ArrowInvalid, pa.ArrowNotImplementedError:
            labels = Labels.of(cells)
            values = self._read_written(as_text(labels.distinct))[labels.codes]
        if self.missing:  # -999 also stands for -999.0
            sentinels = NumberFormat(self.decimal).read(pa.array(self.missing))
            values = np.where(np.isin(values, sentinels[np.isfinite(sentinels)]), np.nan, values)
        return values

    def _read_plain(self, cells: pa.Array) -> np.ndarray:
        if pa.types.is_string(cells.type):
            if self.decimal != ".":
                raise pa.ArrowInvalid("Arrow reads decimal points only")
            blank = pc.is_in(cells, pa.array(["", "NA"]))
            cells = pc.if_else(blank, None, cells) if blank.true_count else cells
        return cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)

    def _read_written(self, text: pa.Array) -> np.ndarray:
        under, figure, times = pc.extract_regex(
            _bare(text), f"^{_pattern(self.decimal)}$"
        ).flatten()
        figure = pc.replace_substring(figure, _GROUPING[self.decimal], "")
        values = pc.replace_substring(figure, ",", ".").cast(pa.float64()).fill_null(UNREADABLE)
        scale = pa.array(_MULTIPLIERS.values()).take(pc.index_in(times, pa.array(_MULTIPLIERS)))
        share = pc.if_else(pc.equal(under, "<").fill_null(False), 0.5, 1.0)  # <1 is midway from 0
        numbers = values.to_numpy() * scale.fill_null(1).to_numpy() * share.to_numpy()
        own = pc.is_in(text, pa.array(self.missing, pa.string())).to_numpy(zero_copy_only=False)
        return np.where(matches(text, MISSING) | own, np.nan, numbers)


def decimal_mark(
    text: pa.Array, neighbours: pa.Array, delimiter: str, setting: str | None = None
) -> str:
    """The mark that the cells or their neighbours show, or else the setting or the delimiter."""
    bare = _bare(text)
    if mark := _mark_shown(bare) or _mark_shown(_bare(neighbours)) or _MARKS.get(setting):
        return mark
    either = bare.filter(matches(bare, r"[-+]?[1-9]\d{0,2}[.,]\d\d\d"))
    if not len(either):
        return "," if delimiter == ";" else "."
    example = either[0].as_py()
    mark = example[-4]
    # Whole numbers such as 987 among others such as 1.024 are the same quantity, below 1000.
    whole = NumberFormat().read(bare.filter(matches(bare, r"[1-9]\d{0,2}")))
    grouped = len(whole) and np.median(whole) > 10 * np.median(abs(NumberFormat(mark).read(either)))
    if mark == "," and (grouped or delimiter == ","):
        return "."
    if mark == "." and bool(grouped) == (delimiter == ";"):
        return "," if grouped else "."
    raise InputError(
        f"In {quoted(example)}, the {quoted(mark)} could mark decimals or thousands, and no other "
        "number shows which. Give the decimal mark with --decimal point or --decimal comma."
    )


def _mark_shown(bare: pa.Array) -> str | None:
    point, comma = matches(bare, _pattern(".")), matches(bare, _pattern(","))
    lead = int((point & ~comma).sum()) - int((comma & ~point).sum())
    return "." if lead > 0 else "," if lead < 0 else None
