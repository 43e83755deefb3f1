"""A run's inputs at a URL. They are copied into the warehouse, so all steps read the same."""

import hashlib
from pathlib import Path

from truecast.core.files import load_pickle, remove, save_pickle
from truecast.core.settings import INPUT_FILES, Settings
from truecast.core.urls import is_url
from truecast.ingest.sources.listing import source_files
from truecast.ingest.sources.remote import Remote, Version, remote_at
from truecast.warehouse.folder import Warehouse

Versions = dict[str, Version]  # by the name of each copy's folder


def require_source(source: str) -> None:
    """Only a run can tell whether a URL answers."""
    if not is_url(source):
        source_files(source)


def local_files(settings: Settings) -> list[Path]:
    sources = filter(None, (getattr(settings, name) for name in INPUT_FILES))
    return [file for source in sources if not is_url(source) for file in source_files(source)]


def fetch(settings: Settings, warehouse: Warehouse, run_id: str) -> Versions:
    """Once in a run, whichever of its steps asks first."""
    fetched_by, versions = load_pickle(receipt := warehouse.copies / "receipt") or (None, {})
    if fetched_by != run_id:
        remove(warehouse.copies)
        remotes = dict(_remotes(settings).values())
        if versions := {key: x.fetch(warehouse.copies / key) for key, x in remotes.items()}:
            save_pickle(receipt, (run_id, versions))
    return versions


def localised(settings: Settings, warehouse: Warehouse) -> Settings:
    """With the copies in place of the URLs."""
    remotes = _remotes(settings).items()
    copies = {name: remote.local(warehouse.copies / key) for name, (key, remote) in remotes}
    return settings.model_copy(update=copies)


def versions_now(settings: Settings, like: Versions) -> Versions:
    return {key: remote.version(like.get(key)) for key, remote in _remotes(settings).values()}


def _remotes(settings: Settings) -> dict[str, tuple[str, Remote]]:
    """By setting. A copy's folder is the same in every run, as its path is in the fingerprint."""
    remotes = {}
    for name in INPUT_FILES:
        if is_url(url := getattr(settings, name) or ""):
            query = settings.query if name == "file" else None
            key = hashlib.sha256(f"{url} {query}".encode()).hexdigest()[:16]
            remotes[name] = key, remote_at(url, query)
    return remotes
