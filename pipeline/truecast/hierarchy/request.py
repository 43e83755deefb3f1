"""The totals that the settings ask for: which series are added up, and over which steps."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from truecast.core.errors import InputError
from truecast.core.panel import Panel
from truecast.core.settings import ForecastSettings
from truecast.core.wording import listed, quoted
from truecast.ingest.cells.text import as_text

EVERYTHING, EACH_SERIES = "all", "unique_id"
Span = tuple[int, int]  # its first step and its last


def spans_of(settings: ForecastSettings, horizon: int) -> list[Span]:
    spans = set()
    for text in settings.total_over:
        found = re.fullmatch(r"(?:(\d+) ?[-–] ?)?(\d+)", text.strip())
        first, last = (int(found[1] or 1), int(found[2])) if found else (0, 0)
        if not 1 <= first <= last:
            raise InputError(
                f"--total-over takes a number of periods such as 3, or steps such as 4-6, "
                f"not {quoted(text)}."
            )
        if last > horizon:
            raise InputError(
                f"--total-over {text} is past the horizon of {horizon}. Add --horizon {last}."
            )
        spans.add((first, last))
    return sorted(spans)


def groups_of(panel: Panel, settings: ForecastSettings) -> pd.DataFrame:
    """By id, the series' group under each of `total_by`."""
    columns = {EVERYTHING: np.full(len(panel), EVERYTHING)} | panel.keys | panel.static
    spellings = {name.casefold(): name for name in columns}
    groups = pd.DataFrame(index=panel.ids)
    for asked in settings.total_by:
        parts = [asked] if asked.casefold() in spellings else asked.split("+")
        if not all(names := [spellings.get(part.strip().casefold(), "") for part in parts]):
            raise InputError(
                f"--total-by takes {listed(list(columns), 20)}, not {quoted(asked)}. To group by "
                "another column of the file, also name it with --static."
            )
        first, *rest = (as_text(pa.array(columns[name])).to_pandas() for name in names)
        groups["+".join(names)] = (first.str.cat(rest, "/") if rest else first).to_numpy()
    return groups.drop(columns=EACH_SERIES, errors="ignore")
