"""The user's cache folder, for what is made once for each install and not for each warehouse."""

from pathlib import Path
from tempfile import TemporaryFile

from platformdirs import user_cache_path

from truecast.core.errors import InputError


def cache_folder() -> Path:
    return user_cache_path("truecast")


def writable_cache() -> Path:
    folder = cache_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(
            f"truecast keeps its compiled code in {folder}, and cannot write there "
            f"({error.strerror}). Set XDG_CACHE_HOME to a folder that it can write in."
        ) from None
    return folder
