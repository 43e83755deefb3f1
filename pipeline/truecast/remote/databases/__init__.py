"""A connection to a database, by its URL."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pkgutil import resolve_name

from truecast.core.errors import InputError
from truecast.core.urls import Url
from truecast.core.wording import needs_extra
from truecast.remote.databases.base import Database
from truecast.remote.errors import reaching

__all__ = ["Database", "connected", "driver_for"]

_POSTGRES = "postgres:Postgres"
_OWN = {"postgresql": _POSTGRES, "postgres": _POSTGRES, "duckdb": "duck:Duck"}
_EXTRAS = {"adbc_driver_postgresql": "postgres", "pymysql": "mysql"}


@contextmanager
def connected(url: Url, writing: bool = False) -> Iterator[Database]:
    """All that is done is one transaction, which only `commit` keeps."""
    kind = driver_for(url)
    with reaching(url) as whole, closing(kind(whole, writing)) as database:
        yield database


def driver_for(url: Url) -> type[Database]:
    try:
        kind = resolve_name(f"{__name__}.{_OWN.get(url.kind, 'rows:RowDatabase')}")
        kind.require_driver(url)
    except ModuleNotFoundError as error:
        if extra := _EXTRAS.get(str(error.name)):
            raise InputError(f"{url.scheme}:// {needs_extra(extra)}") from None
        raise InputError(f"{url.scheme}:// needs its driver: pip install {error.name}.") from None
    return kind
