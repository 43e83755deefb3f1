"""`truecast whatif`: what another plan would change."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
from rich import box
from rich.console import Console
from rich.table import Table

from truecast.cli.output import require_apart, require_not_an_input, suffix_of, writing
from truecast.core.wording import amount, counted, number, printable
from truecast.warehouse.export import Export
from truecast.warehouse.folder import Warehouse
from truecast.warehouse.formats import WRITERS
from truecast.warehouse.results import Results
from truecast.warehouse.whatif import what_if

SHOWN = 10  # of each grouping


def whatif(folder: str, plan: str, out: Path | None) -> None:
    warehouse, suffix = Warehouse(folder), out and suffix_of(out, WRITERS)
    require_apart(out, plan, "the plan")
    found = what_if(warehouse, plan)
    console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)
    for note in found.notes:
        console.print(note, style="yellow")
    changed = found.forecasts.unique_id.nunique()
    console.print(f"The plan differs for {changed:,} series. Means over the horizon:", style="bold")
    for total_by, totals in found.totals.groupby("total_by", sort=False):
        console.print(_table("series" if total_by == "unique_id" else str(total_by), totals))
    if out and suffix:
        with warehouse.read() as connection:
            require_not_an_input(out, results := Results(connection))
            rows = pa.Table.from_pandas(found.forecasts, preserve_index=False)
            connection.register("whatif", rows)
            with writing(out) as draft, draft.open("wb") as file:
                WRITERS[suffix](Export.of(results, "whatif"), file)
        print(f"Wrote {counted(len(rows), 'row')} to {out}")


def _table(heading: str, totals: pd.DataFrame) -> Table:
    rest = f"and {len(totals) - SHOWN:,} with less change" if len(totals) > SHOWN else None
    table = Table(printable(heading), box=box.SIMPLE_HEAD, caption=rest)
    for name in ("published", "what if", "change", ""):
        table.add_column(name, justify="right")
    for row in totals.loc[totals.change.abs().nlargest(SHOWN).index].itertuples():
        share = number(row.change / abs(row.published), "+z.1%") if row.published else ""
        table.add_row(
            printable(row.name), *map(amount, (row.published, row.mean, row.change)), share
        )
    return table
