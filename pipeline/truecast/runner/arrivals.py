"""Whether a run's inputs hold anything that the published results lack."""

import hashlib
import time
from dataclasses import dataclass
from typing import Self

from truecast.core.errors import InputError
from truecast.core.files import load_pickle
from truecast.core.settings import Settings
from truecast.runner import inputs
from truecast.warehouse.folder import Warehouse

REST = 20  # times as long as a look at a database took, before the next


@dataclass(frozen=True)
class Sighting:
    """What the inputs at a URL were at the last look. They tell no time of change themselves."""

    digest: str = ""
    since: float = 0
    next_look: float = 0

    def renewed(self, settings: Settings, warehouse: Warehouse) -> Self:
        began, published = time.time(), load_pickle(warehouse.versions) or {}
        try:
            versions = inputs.versions_now(settings, like=published)
        except InputError:  # if that lasts, a run starts, which stops and alerts
            versions = {"unreachable": {}}
        is_new = any(version != published.get(key) for key, version in versions.items())
        digest = hashlib.sha256(repr(versions).encode()).hexdigest() * is_new
        since = self.since if digest == self.digest else began * is_new
        seconds = time.time() - began
        return type(self)(digest, since, began + REST * seconds * (seconds > 1))


def changed_at(settings: Settings, warehouse: Warehouse, sighting: Sighting) -> float | None:
    """None if nothing has changed since the published run read it."""
    # Copying and moving can keep a file's old mtime, but never its ctime.
    files = inputs.local_files(settings)
    local = max((x.st_ctime for file in files for x in (file.stat(), file.lstat())), default=0)
    read_at = load_pickle(warehouse.read_at)
    is_read = read_at and local <= read_at.timestamp()
    return None if is_read and not sighting.digest else max(local, sighting.since)
