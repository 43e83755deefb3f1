"""Files in an object store."""

import glob
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from fsspec.utils import glob_translate
from pyarrow import fs

from truecast.core.errors import InputError
from truecast.core.urls import Url
from truecast.ingest.sources.listing import NO_TABLES, is_table
from truecast.remote.errors import reaching
from truecast.remote.stores import open_store

_DOWNLOADS = 8  # at once


@dataclass(frozen=True)
class Objects:
    """An object, a folder or a glob."""

    url: Url

    def local(self, folder: Path) -> str:
        """The same path, folder or glob among the copies."""
        is_glob = glob.has_magic(self._key) and not (folder / self._key).exists()
        root = glob.escape(str(folder)) if is_glob else folder
        return f"{root}/{self._key}"

    def fetch(self, folder: Path) -> dict[str, str]:
        with reaching(self.url) as url:
            store, objects = self._list(url)

            def download(key: str) -> None:
                (copy := folder / key).parent.mkdir(parents=True, exist_ok=True)
                fs.copy_files(objects[key].path, str(copy), store, fs.LocalFileSystem())

            with ThreadPoolExecutor(_DOWNLOADS) as threads:
                list(threads.map(download, objects))
            # An object is read in pieces, which must all be of one version of it.
            if not _version(objects).items() <= _version(self._list(url)[1]).items():
                raise InputError(f"{self.url} changed while it was being read. Run again.")
        return _version(objects)

    def version(self, like: dict[str, str] | None) -> dict[str, str]:
        with reaching(self.url) as url:
            return _version(self._list(url)[1])

    @property
    def _key(self) -> str:
        return self.url.place.partition("/")[2].strip("/")

    def _list(self, url: Url) -> tuple[fs.FileSystem, dict[str, fs.FileInfo]]:
        store, path = open_store(url)
        bucket, is_glob = path.removesuffix(self._key).rstrip("/"), glob.has_magic(path)
        if self._key and (one := store.get_file_info(path)).is_file:
            found = [one]
        else:
            stem = re.split(r"/[^/]*[*?[]", path)[0]
            found = store.get_file_info(fs.FileSelector(stem, allow_not_found=True, recursive=True))
            if not is_glob and not found:
                raise InputError(f"There is no file at {self.url}.")
            if is_glob:
                found = [x for x in found if re.match(glob_translate(path), x.path)]
            else:
                found = [x for x in found if is_table(PurePosixPath(x.path).relative_to(path))]
        # A key may be any text, and one with `..` would be copied outside the folder.
        files = [x for x in found if x.is_file and ".." not in x.path.split("/")]
        if not files:
            missing = "There is no file at {}." if is_glob else NO_TABLES
            raise InputError(missing.format(self.url))
        return store, {x.path.removeprefix(bucket).lstrip("/"): x for x in files}


def _version(objects: dict[str, fs.FileInfo]) -> dict[str, str]:
    return {key: f"{found.size} {found.mtime_ns}" for key, found in objects.items()}
