"""`truecast run`: the job, its progress, and how it ended."""

import time
import uuid

import pyarrow.compute as pc
from rich.console import Console
from rich.status import Status
from rich.text import Text

from truecast.cli.summary import print_summary
from truecast.core.errors import InputError, RunError, cause_of
from truecast.core.settings import Settings
from truecast.quality.alerting.digests import digest
from truecast.runner.head_start import head_start
from truecast.runner.inputs import require_source
from truecast.warehouse.folder import Warehouse


def run(settings: Settings) -> None:
    warehouse, run_id = Warehouse(settings.warehouse), str(uuid.uuid4())
    if not warehouse.exists:
        require_source(settings.file)  # a mistyped name should not leave a warehouse behind
    console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)
    try:
        with console.status("Starting") as status, head_start():
            progress = _Progress(status)
            from truecast.orchestration.execute import execute

            execute(settings, run_id, progress.tell)
            progress.finish()
    except InputError, RunError:
        _print_alerts(console, warehouse, run_id)
        raise
    except Exception as error:
        _print_alerts(console, warehouse, run_id)
        raise RunError(f"The run failed. {cause_of(error, warehouse.root)}") from error
    print_summary(console, warehouse, run_id)
    for line in progress.written:
        console.print(line)
    _print_alerts(console, warehouse, run_id)


def _print_alerts(console: Console, warehouse: Warehouse, run_id: str) -> None:
    alerts = warehouse.record.read("alerts", run_id)
    # What ended the run is told once, as the last line, unless its delivery failed too.
    news = (pc.field("severity") != "error") | pc.field("delivery_error").is_valid()
    if text := digest(alerts.filter(news)):
        console.print(f"\n{text}")


class _Progress:
    """A spinner on the stage in hand, under a line for each one that is done."""

    def __init__(self, status: Status) -> None:
        self._status, self._stage, self._since = status, "Starting", time.monotonic()
        self.written: list[str] = []  # what each sink got

    def tell(self, text: str, is_warning: bool = False) -> None:
        if is_warning:
            self._status.console.print(text, style="yellow")
            return
        stage, _, detail = text.partition(": ")
        self.written += [detail] * detail.startswith("Wrote")
        if stage != self._stage:
            self.finish()
            self._stage, self._since = stage, time.monotonic()
        self._status.update(Text(text))

    def finish(self) -> None:
        seconds = time.monotonic() - self._since
        self._status.console.print(f"{self._stage:<20}{seconds:7.1f} s", style="dim")
