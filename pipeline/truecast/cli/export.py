"""`truecast export`: a table as a file, with the user's own key columns."""

from pathlib import Path

from truecast.cli.output import require_not_an_input, suffix_of, writing
from truecast.core.errors import InputError
from truecast.core.wording import counted, quoted
from truecast.warehouse.export import Export
from truecast.warehouse.folder import Warehouse
from truecast.warehouse.formats import WRITERS
from truecast.warehouse.results import Results

_OF_THE_FORECAST = ("forecasts", "totals", "best_quantities", "orders", "plan", "drivers")
# Keys that a spreadsheet takes for a number or a date, and then shows as something else.
_FRAGILE = r"0\d+|\d{12,}|\d+\.\d*0|\d+[eE]\d+|\d+([-/:]\d+)+"
_FRAGILE_KEY = f"""
    from (select unnest(map_values(keys)) as key from series) where key similar to '{_FRAGILE}'
"""


def export(folder: str, table: str, out: Path | None) -> None:
    path = out or Path(f"{table}.csv")
    suffix = suffix_of(path, WRITERS)
    if out is None and path.exists():
        raise InputError(f"{path} exists. To replace it, say --out {path}.")
    with Warehouse(folder).read() as connection:
        results = Results(connection)
        require_not_an_input(path, results)
        fragile = results.first(_FRAGILE_KEY) if suffix == ".csv" else None
        notes = results.fallback_notes() if table in _OF_THE_FORECAST else []
        rows = Export.of(results, table)
        with writing(path) as draft, draft.open("wb") as file:
            WRITERS[suffix](rows, file)
    print(f"Wrote {counted(rows.rows, 'row')} of {table} to {path}", *notes, sep="\n")
    if fragile and "unique_id" in rows.batches.schema.names:
        print(
            f"A spreadsheet that opens a CSV file reads keys such as {quoted(fragile.key)} as "
            f"numbers or dates. They stay text with --out {path.with_suffix('.xlsx')}."
        )
