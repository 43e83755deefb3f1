"""Cells as text, and columns of text held as codes so that each distinct cell is handled once."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_PADDING = r"^[\s\pZ\x00\x{FEFF}\x{200B}]+|[\s\pZ\x00\x{FEFF}\x{200B}]+$"
_WRAPPED = r'^=?"([^"]*)"$'  # quotes after a space, or a spreadsheet's way to keep leading zeros


def as_text(cells: pa.Array) -> pa.Array:
    """Any type as text without padding, and "" for null."""
    if pa.types.is_floating(cells.type):  # whole numbers in a column with blanks
        whole = pc.and_(pc.equal(pc.floor(cells), cells), pc.less(pc.abs(cells), 2.0**63))
        digits = cells.cast(pa.int64(), safe=False).cast(pa.string())
        cells = pc.if_else(pc.is_nan(cells), "", pc.if_else(whole, digits, cells.cast(pa.string())))
    text = pc.replace_substring_regex(cells.cast(pa.string()).fill_null(""), _PADDING, "")
    return pc.utf8_normalize(pc.replace_substring_regex(text, _WRAPPED, r"\1"), "NFC")


def matches(text: pa.Array, pattern: str) -> np.ndarray:
    """Which cells the pattern covers whole, in either letter case."""
    found = pc.match_substring_regex(text, f"^(?:{pattern})$", ignore_case=True)
    return found.to_numpy(zero_copy_only=False)


@dataclass(frozen=True)
class Labels:
    """Row `i` holds `distinct[codes[i]]`."""

    codes: np.ndarray
    distinct: pa.Array

    @classmethod
    def of(cls, cells: pa.Array) -> Labels:
        if pa.types.is_dictionary(cells.type):  # it may hold entries that no row has
            used = cls.of(cells.indices)
            return cls(used.codes, cells.dictionary.take(used.distinct))
        encoded = cells.dictionary_encode(null_encoding="encode")
        return cls(encoded.indices.to_numpy(), encoded.dictionary)

    def tidied(self) -> Labels:
        """As text, with cells that differ only in padding or in how accents are stored made one."""
        merged = Labels.of(as_text(self.distinct))
        unchanged = len(merged.distinct) == len(self.distinct)
        return Labels(self.codes if unchanged else merged.codes[self.codes], merged.distinct)

    def text(self, rows: np.ndarray) -> pa.Array:
        return as_text(self.distinct.take(self.codes[rows]))


def combinations(columns: list[Labels]) -> tuple[np.ndarray, list[pa.Array]]:
    """A code for each row's combination of cells, and each column's cell for every code."""
    codes, cells = columns[0].codes, [columns[0].distinct]
    for column in columns[1:]:
        width = len(column.distinct)
        paired = Labels.of(pa.array(codes * np.int64(width) + column.codes))
        left, right = np.divmod(paired.distinct.to_numpy(), width)
        codes, cells = paired.codes, [*(c.take(left) for c in cells), column.distinct.take(right)]
    return codes, cells


def count_distinct(columns: list[np.ndarray]) -> int:
    """How many different rows the columns make."""
    hashes = pd.util.hash_pandas_object(pd.DataFrame(dict(enumerate(columns))), index=False)
    return hashes.nunique()
