"""Sources at a URL. Each is copied to disk once, and then read as any file is."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from truecast.core.places import taken_in
from truecast.core.urls import Url, is_database, is_url

Version = dict[str, str]  # what tells one state of a source from the next


class Remote(Protocol):
    def fetch(self, folder: Path) -> Version: ...

    def local(self, folder: Path) -> str:
        """The source that reads the copy."""

    def version(self, like: Version | None) -> Version:
        """Without fetching, and to be compared with `like`."""


def remote_at(url: str, query: str | None = None) -> Remote:
    """Their libraries are slow to import, and most runs read local files."""
    if is_database(url):
        from truecast.ingest.sources.query import Query

        return Query(Url.of(url), query)
    from truecast.ingest.sources.objects import Objects

    return Objects(Url.of(url))


@contextmanager
def on_disk(source: str, query: str | None = None) -> Iterator[str]:
    if not is_url(source := taken_in(source)):
        yield source
        return
    with TemporaryDirectory() as folder:
        (remote := remote_at(source, query)).fetch(Path(folder))
        yield remote.local(Path(folder))
