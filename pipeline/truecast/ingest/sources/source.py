"""Several parts as one table, with their columns matched by name."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

import numpy as np
import pyarrow as pa

from truecast.core.errors import InputError
from truecast.core.wording import listed, quoted
from truecast.ingest import limits
from truecast.ingest.cells.text import Labels
from truecast.ingest.sources.files import blaming
from truecast.ingest.sources.part import HEAD_CELLS, Batch, Part, rows_in


@dataclass(frozen=True)
class Source:
    parts: list[Part]

    def __post_init__(self) -> None:
        if not any(len(part.head) for part in self.parts):
            raise InputError(f"There are no rows of data in {self.parts[0].name}.")

    @cached_property
    def names(self) -> list[str]:
        """Every column, as the first part that has it spells it."""
        names: list[str] = []
        for part in self.parts:
            earlier = set(map(_folded, names))
            names += [name for name in _names(part) if _folded(name) not in earlier]
        limits.refuse_past(
            limits.MAX_COLUMNS, len(names), "There are {} columns", "Save it as a long table."
        )
        return names

    def find(self, name: str, flag: str) -> str:
        """The column that the user means, whatever the letter case."""
        if found := _spellings(self.names, [name]):
            return found[name]
        raise InputError(
            f"There is no column {quoted(name)} for {flag}. "
            f"The columns are {listed(self.names, 20)}."
        )

    def found(self, names: list[str]) -> list[str]:
        """Those of these columns that it has, as it spells them."""
        return list(dict.fromkeys(_spellings(self.names, names).values()))

    def require(self, names: list[str]) -> None:
        """Refuse a part that has none of these columns."""
        for part in self.parts:
            if len(part.head) and not has_any(part, names):
                raise InputError(
                    f"{part.name} has no column {listed(names)}, as the other files do. "
                    "Rename its columns, or give a glob that leaves it out."
                )

    def head(self) -> list[list[pa.Array]]:
        """For each column, its first cells in each part."""
        size = rows_in(HEAD_CELLS // len(self.parts), len(self.names))
        heads = []
        for part in self.parts:
            with blaming(part.name):
                heads.append(_columns(part, part.head.slice(0, size), self.names))
        return [[head[name] for head in heads] for name in self.names]

    def batches(self, names: list[str]) -> Iterator[tuple[Part, dict[str, pa.Array]]]:
        for part in self.parts:
            wanted = list(_spellings(part.head.column_names, names).values())
            with blaming(part.name):
                for batch in part.batches(wanted) if len(part.head) else ():
                    yield part, _columns(part, batch, names)


def has_any(part: Part, names: list[str]) -> bool:
    return bool(_spellings(_names(part), names))


def _folded(name: str) -> str:
    return " ".join(name.split()).casefold()


def _names(part: Part) -> list[str]:
    own = part.head.column_names
    return own + [name for name in part.constants if not _spellings(own, [name])]


def _spellings(own: list[str], names: list[str]) -> dict[str, str]:
    exact, loose = set(own), {_folded(name): name for name in own}
    return {
        name: name if name in exact else loose[_folded(name)]
        for name in names
        if _folded(name) in loose
    }


def _columns(part: Part, batch: Batch, names: list[str]) -> dict[str, pa.Array]:
    """Plain arrays or dictionaries, blank where the part has no such column."""
    own, columns = _spellings(part.head.column_names, names), {}
    for name in names:
        if name not in own:
            columns[name] = pa.array([part.constants.get(name, "")]).take(np.zeros(len(batch), int))
            continue
        columns[name] = _plain(batch[own[name]])
    return columns


def _plain(cells: pa.Array | pa.ChunkedArray) -> pa.Array:
    cells = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    if pa.types.is_dictionary(cells.type):
        return pa.DictionaryArray.from_arrays(cells.indices, _plain(cells.dictionary), safe=False)
    if cells.type == pa.uuid():
        ids = Labels.of(cells.storage)
        text = [raw and str(UUID(bytes=raw)) for raw in ids.distinct.to_pylist()]
        return pa.array(text, pa.string()).take(ids.codes)
    is_text = cells.type in (pa.null(), pa.large_string(), pa.string_view(), pa.binary())
    return cells.cast(pa.string()) if is_text else cells
