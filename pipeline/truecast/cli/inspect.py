"""`truecast inspect`: how a file is read, without a run."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from rich.console import Console
from rich.table import Table
from rich.text import Text

from truecast.core.errors import InputError
from truecast.core.panel import Panel
from truecast.core.settings import ReadSettings
from truecast.ingest import Reading, read, source_files
from truecast.ingest.reading import BLOCKING

_ROWS_AT_ONCE = 2_000_000


def inspect(source: str, settings: ReadSettings, out: Path | None) -> None:
    if out and out.exists() and any(out.samefile(file) for file in source_files(source)):
        raise InputError(f"--out {out} would overwrite the input. Give another path.")
    if out and out.suffix.lower() in (".csv", ".xlsx"):
        raise InputError(f"--out writes Parquet. Give a name such as {out.stem}.parquet.")
    reading = read(source, settings)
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
    pieces = np.array_split(
        np.arange(len(panel)), min(len(panel), len(panel.y.values) // _ROWS_AT_ONCE + 1)
    )
    schema = _tidy(panel.take(pieces[0][:1])).schema
    try:
        with out.open("wb") as file, pq.ParquetWriter(file, schema) as tidy:
            for rows in pieces:
                tidy.write_table(_tidy(panel.take(rows)))
    except OSError as error:
        raise InputError(f"--out {out} cannot be written: {error.strerror}.") from error


def _tidy(panel: Panel) -> pa.Table:
    return pa.table(
        {
            "unique_id": pa.array(panel.ids).take(panel.y.spread(np.arange(len(panel)))),
            "ds": pa.array(panel.calendar.labels(panel.periods)),
            "y": pa.array(panel.y.values, from_pandas=True),
        }
    )
