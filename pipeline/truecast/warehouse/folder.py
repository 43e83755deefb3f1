"""The layout of a warehouse folder, and its format version."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from truecast.core.database import connect
from truecast.core.errors import InputError
from truecast.core.files import replacing
from truecast.warehouse.build import DATABASE, Build
from truecast.warehouse.record import FORMAT_VERSION, Record, RunRow

FORECASTER = "forecaster.pickle"  # beside a run's results
SHARD, TOTALS = "shard_", "totals"  # the files of results that grow with the panel


class Warehouse:
    def __init__(self, root: str | Path) -> None:
        self.root = Path(root).expanduser().resolve()
        self.database = self.root / DATABASE  # a symlink to the published build
        self.stray_log = self.root / f"{DATABASE}.wal"  # of a client that does not follow links
        self.report = self.root / "report.html"
        self.builds = self.root / "builds"
        self.record = Record(self.root / "record")
        self.store = self.root / "store"  # panels and shard results, by fingerprint
        self.cache = self.root / "cache"  # what the engine can use again next time
        self.state = self.root / "state"  # the lock, and how far the latest run got
        self.unfinished = self.state / "unfinished"  # the id of a run that has yet to end
        self.reservation = self.state / "reservation"  # of a run that is between two steps
        self.checkpoint = self.state / "checkpoint"
        self.read_at = self.state / "read_at"  # when the published results' input was read
        self.partitions = self.state / "partitions"  # their panels, while a run reads and checks
        self.seat = self.state / "seat"  # its place in a UI that serves several
        self.versions = self.state / "versions"  # of those of its inputs that are at a URL
        self.inputs = self.root / "inputs"  # the frames that Python gave, as files
        self.copies = self.inputs / "copies"  # of the inputs at a URL
        self.dagster = self.root / "dagster"
        self._format = self.root / "format_version"

    @property
    def exists(self) -> bool:
        """Whether the folder is a warehouse already. One that is too new is refused."""
        if not self._format.exists():
            return False
        version = self._format.read_text().strip()
        if not version.isdigit() or int(version) > FORMAT_VERSION:
            raise InputError(
                f"The warehouse in {self.root} has format version {version}, and this truecast "
                f"knows only versions up to {FORMAT_VERSION}. Upgrade truecast to use it."
            )
        return True

    def create(self) -> None:
        """Make the folder a warehouse, unless it is one."""
        # Runs prune or replace these, so they must never be someone else's.
        ours = self.database, self.builds, self.record.folder, self.store, self.cache, self.state
        taken = [path.name for path in (*ours, self.dagster, self.report) if path.exists()]
        if taken and not self.exists:
            raise InputError(
                f"{self.root} is not a truecast warehouse, and already holds {', '.join(taken)}. "
                "Name another folder with --warehouse."
            )
        if "?" in str(self.root):
            raise InputError(
                f"DuckDB cannot write under {self.root}, as it has a question mark. "
                "Name another folder with --warehouse."
            )
        self._require_links()
        if not self.exists:
            with replacing(self._format) as draft:
                draft.write_text(f"{FORMAT_VERSION}\n")

    def _require_links(self) -> None:
        """Publishing swaps a symlink, so try one before any work is done."""
        advice = "Name another folder with --warehouse."
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            scratch = TemporaryDirectory(dir=self.root, prefix=".")
        except OSError as error:
            raise InputError(f"Cannot write in {self.root}: {error.strerror}. {advice}") from None
        with scratch as folder:
            try:
                Path(folder, "link").symlink_to(DATABASE)
            except OSError as error:
                raise InputError(
                    f"A warehouse needs symlinks, and {self.root} cannot hold one "
                    f"({error.strerror}), as on FAT drives and some network shares. {advice}"
                ) from None

    def build(self, run_id: str) -> Build:
        return Build(self.builds / run_id)

    @property
    def every_build(self) -> list[Build]:
        return [Build(folder) for folder in sorted(self.builds.glob("*"))]

    def shards(self, fingerprint: str, count: int | None) -> Path:
        return self.store / fingerprint / f"shards-{count or 'auto'}"

    def results(self, run: RunRow | None) -> Path:
        """The folder of Parquet files that a run's shards wrote. With no run there is none."""
        if run is None or run.fingerprint is None:
            return self.store / "none"
        return self.shards(run.fingerprint, json.loads(run.settings).get("shards")) / "results"

    def panel(self, fingerprint: str) -> Path:
        return self.store / fingerprint / "panel.arrow"

    @property
    def published_panel(self) -> Path | None:
        success = self.record.last_success
        path = self.panel(success.fingerprint) if success and success.fingerprint else None
        return path if path and path.exists() else None

    def integer_keys(self, fingerprint: str) -> Path:
        return self.store / fingerprint / "integer_keys"

    @property
    def published(self) -> Build | None:
        target = self.database.resolve()
        is_build = target.exists() and target.parent.parent == self.builds.resolve()
        return self.build(target.parent.name) if is_build else None

    @property
    def unfinished_id(self) -> str | None:
        return self.unfinished.read_text() if self.unfinished.exists() else None

    @property
    def unfinished_run(self) -> RunRow | None:
        """The run that has begun, and has neither published nor given up."""
        run_id = self.unfinished_id
        if run_id is None or self.published == self.build(run_id):
            return None
        return self.record.run(run_id)

    def read(self) -> duckdb.DuckDBPyConnection:
        """A read-only connection to the published build."""
        if not self.exists or not self.database.exists():
            raise InputError(
                f"Nothing is published in {self.root}. Start with `truecast run FILE`, "
                "or name another folder with --warehouse."
            )
        try:
            return connect(self.database.resolve(), read_only=True)
        except duckdb.IOException as error:
            if "Conflicting lock" not in str(error):
                raise
            raise InputError(
                f"Another program holds {self.database} open for writing, which keeps readers "
                f"out. Close it, or open it read-only there. DuckDB says: {error}"
            ) from None
