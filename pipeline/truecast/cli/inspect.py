"""`truecast inspect`: how a file is read, without a run."""

from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from rich.console import Console
from rich.table import Table
from rich.text import Text

from truecast.cli.output import require_apart, writing
from truecast.core.errors import InputError
from truecast.core.panel import Panel
from truecast.core.settings import Settings
from truecast.ingest import Reading, read
from truecast.ingest.reading import BLOCKING

_ROWS_AT_ONCE = 2_000_000


def inspect(settings: Settings, out: Path | None) -> None:
    require_apart(out, settings.file, "the input")
    if out and out.suffix.lower() in (".csv", ".xlsx"):
        raise InputError(f"--out writes Parquet. Give a name such as {out.stem}.parquet.")
    reading = read(settings.file, settings)
    Console().print(_described(reading))
    panel = reading.sound_panel()
    if out:
        _write_tidy(panel, out)


def _described(reading: Reading) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
    for topic, text in reading.summary.items():
        table.add_row(topic, Text(text))
    # The first blocking finding is the command's error message.
    stops = [finding for finding in reading.findings if finding.kind in BLOCKING]
    for finding in reading.findings:
        if finding not in stops[:1]:
            label = Text("error", "red") if finding in stops else Text("warning", "yellow")
            table.add_row(label, Text(finding.message))
    return table


def _write_tidy(panel: Panel, out: Path) -> None:
    """`unique_id, ds, y`, with a null `y` in each gap."""
    count = min(len(panel), len(panel.y.values) // _ROWS_AT_ONCE + 1)
    parts = (_tidy(panel.take(rows)) for rows in np.array_split(np.arange(len(panel)), count))
    first = next(parts)
    with writing(out) as draft, pq.ParquetWriter(draft, first.schema) as tidy:
        for part in chain([first], parts):
            tidy.write_table(part)


def _tidy(panel: Panel) -> pa.Table:
    ids = pa.array(panel.ids).take(panel.y.spread(np.arange(len(panel))))
    dates, y = panel.calendar.labels(panel.periods), pa.array(panel.y.values, from_pandas=True)
    return pa.table({"unique_id": ids, "ds": pa.array(dates), "y": y})
