"""How far the latest run got. It is on disk, for a run of only the later steps."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from truecast.core.errors import InputError
from truecast.core.files import load_pickle
from truecast.core.settings import Settings
from truecast.engine.fingerprint import fingerprint
from truecast.quality.records import CheckResult
from truecast.runner.inputs import Versions, localised
from truecast.runner.request import Request
from truecast.runner.shards import Shards
from truecast.warehouse.folder import Warehouse
from truecast.warehouse.store import load_panel

_REMEDY = "Run all the steps, which reuses whatever still holds."


@dataclass(frozen=True)
class Checkpoint:
    settings: Settings
    read_at: datetime  # the input held nothing newer
    versions: Versions
    checks: list[CheckResult]
    live: list[str]  # the earlier runs whose errors the intervals adapt to
    fingerprint: str
    facts: dict[str, Any]  # columns of `runs`
    shards: Shards | None = None

    @staticmethod
    def load(warehouse: Warehouse) -> Checkpoint:
        saved: Checkpoint | None = load_pickle(warehouse.checkpoint)
        if saved is None or not (path := warehouse.panel(saved.fingerprint)).exists():
            raise InputError(f"The earlier steps' work is not in hand. {_REMEDY}")
        local = localised(saved.settings, warehouse)
        if fingerprint(load_panel(path), local, live=saved.live) != saved.fingerprint:
            raise InputError(
                "truecast, a library, the stock or the file to compare against has changed since "
                f"the earlier steps. {_REMEDY}"
            )
        # The warehouse may have been moved or copied since.
        settings = saved.settings.model_copy(update={"warehouse": str(warehouse.root)})
        folder = warehouse.shards(saved.fingerprint, settings.shards)
        if shards := saved.shards:
            cache = replace(shards.cache, folder=warehouse.cache)
            shards = replace(shards, panel=path, folder=folder, cache=cache)
        return replace(saved, settings=settings, shards=shards)

    def require_fit(self, request: Request) -> None:
        """Going on with other work than was asked for would be a wrong result."""
        if request.parent and request.parent.fingerprint not in (None, self.fingerprint):
            raise InputError(f"A later run has replaced the earlier steps' work. {_REMEDY}")
        asked, had = request.settings.model_dump(mode="json"), self.settings.model_dump(mode="json")
        if changes := [
            f"{name} {had[name]!r}, not {asked[name]!r}"
            for name in dict.fromkeys([*request.stated, "as_of"])  # never a replay unasked
            if name != "warehouse" and asked[name] != had[name]
        ]:
            raise InputError(f"The earlier steps ran with {'; '.join(changes)}. {_REMEDY}")
