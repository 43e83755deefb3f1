"""Putting what other programs leave at the published link into the build that it belongs to."""

import shutil
from uuid import uuid4

from truecast.core.files import point
from truecast.warehouse.build import Build
from truecast.warehouse.folder import Warehouse


def restore_link(warehouse: Warehouse) -> None:
    """Zipping or copying a folder can leave a real file in the link's place, to be written to."""
    file = warehouse.database
    if file.is_file() and not file.is_symlink():
        copy = warehouse.build(f"copy-{uuid4()}")
        copy.take(file, originals=warehouse.every_build)
        point(file, copy.database)


def move_log(warehouse: Warehouse, new: Build) -> None:
    """DuckDB 1.x keeps its write-ahead log beside the link, and would replay it on a new build."""
    log, published = warehouse.stray_log, warehouse.published
    if not log.exists():
        return
    builds = [b for b in warehouse.every_build if b != new and b.is_sealed and not b.log.exists()]
    # A log does not name its database. Once its writer has died, that may be the published build,
    # or an earlier one that was kept only because it was open.
    owners = [build for build in builds if build.is_open_for_writing] or [
        build for build in builds if build == published or not build.is_written_to
    ]
    for owner in owners[1:]:
        shutil.copyfile(log, owner.log)
    log.rename(owners[0].log if owners else log.with_name(f"{log.name}-{uuid4()}"))
