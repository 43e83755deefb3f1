"""`truecast models`: the registry, as a table."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from truecast.models.catalogue import MODELS

_NOTE = """
Cost is rough milliseconds to fit 100 monthly points; a fast model takes under 1.
Publish models with --models a,b, or only rank them with --compare a,b.
Name a model of your own as module:Class."""


def models() -> None:
    table = Table(box=None, pad_edge=False)
    table.add_column("model", no_wrap=True)
    table.add_column("cost", justify="right", no_wrap=True)
    table.add_column("suits")
    for name, entry in MODELS.items():
        suits = Text(entry.suits + f" (needs the {entry.extra} extra)" * bool(entry.extra))
        table.add_row(name, "fast" if entry.cost is None else f"{entry.cost:,g}", suits)
    console = Console(highlight=False)
    console.print(table)
    console.print(_NOTE)
