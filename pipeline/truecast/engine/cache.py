"""Work at a cutoff that a later run can reuse, under the fingerprint of all that shaped it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from truecast.core.files import load_pickle, save_pickle


@dataclass(frozen=True)
class Cache:
    """It keeps nothing for a cutoff that has no fingerprint."""

    folder: Path = Path()
    fingerprints: dict[int, str] = field(default_factory=dict)

    def has(self, cutoff: int, name: str) -> bool:
        return cutoff in self.fingerprints and self._path(cutoff, name).exists()

    def get[T](self, cutoff: int, name: str, compute: Callable[[], T]) -> T:
        if cutoff not in self.fingerprints:
            return compute()
        if (result := load_pickle(path := self._path(cutoff, name))) is None:
            save_pickle(path, result := compute())
        path.touch()  # stale files are pruned by age
        return result

    def _path(self, cutoff: int, name: str) -> Path:
        return self.folder / f"{self.fingerprints[cutoff]}-{name}.pickle"


NO_CACHE = Cache()
