"""The URLs of databases and object stores, and their secrets.

Settings hold a URL without its secrets, so nothing that is logged or stored can have them. They
stay in this process's memory, and are put back only to connect.
"""

import os
import re
from dataclasses import dataclass, replace
from itertools import chain
from typing import Self
from urllib.parse import quote, unquote

OBJECT_STORES = ("s3", "gs", "gcs", "az", "abfs", "abfss")
FILE_DATABASES = ("sqlite", "duckdb")
_SCHEME = r"[a-zA-Z][\w+.:-]*://"
# People leave `@` and `/` unescaped in a password, so it runs to the last `@`.
_LOGIN = re.compile(r"([^:/]*):(.*)@([^@]*)", re.DOTALL)
_OPTIONS = re.compile(r"\?(?=[\w.-]+=)(?!.*@[^/&=?@]*/)")
_SECRET = re.compile(
    r"(?i)(?!ssl_?key=|\w*(file|path)=)[^=]*(pass|pwd|secret|token|key|sig|cred|odbc_c)"
)
_typed: dict[tuple[str, ...], Url] = {}  # by login


@dataclass(frozen=True, repr=False)
class Url:
    scheme: str
    user: str
    password: str | None
    place: str  # the host or bucket, and the path
    options: tuple[str, ...]  # each as `name=value`

    @classmethod
    def of(cls, text: str) -> Self:
        scheme, _, rest = text.strip().partition("://")
        rest, *options = _OPTIONS.split(rest, maxsplit=1)
        login = _LOGIN.fullmatch(rest) or re.fullmatch(r"([^/]*)()?@([^@]*)", rest)
        user, password, place = login.groups() if login else ("", "", rest)
        pairs = tuple(options[0].split("&")) if options else ()
        return cls(scheme.lower(), user, unquote(password) or None, place, pairs)

    def __str__(self) -> str:
        password = f":{quote(self.password, safe='')}" if self.password else ""
        login = f"{self.user.replace('@', '%40')}{password}@" if self.user or password else ""
        options = f"?{'&'.join(self.options)}" if self.options else ""
        return f"{self.scheme}://{login}{self.place}{options}"

    @property
    def kind(self) -> str:
        """The scheme without the name of a driver."""
        return self.scheme.partition("+")[0]

    @property
    def file(self) -> str:
        """Of a database that is one. Three slashes begin a relative path: `sqlite:///sales.db`."""
        return self.place.removeprefix("/")

    @property
    def secrets(self) -> list[str]:
        values = (pair.partition("=")[2] for pair in self.options if _SECRET.match(pair))
        return list(filter(None, [self.password, *map(unquote, values)]))

    @property
    def public(self) -> Self:
        user = "" if self.password and self.kind in OBJECT_STORES else self.user  # half of a key
        options = tuple(pair for pair in self.options if not _SECRET.match(pair))
        return replace(self, user=user, password=None, options=options)

    def option(self, name: str) -> str | None:
        found = (pair.partition("=") for pair in self.options)
        return next((unquote(value) for key, _, value in found if key == name), None)

    def without(self, name: str) -> Self:
        return replace(self, options=tuple(x for x in self.options if not x.startswith(f"{name}=")))

    def with_defaults(self, **options: object) -> Self:
        added = (f"{name}={x}" for name, x in options.items() if self.option(name) is None)
        return replace(self, options=(*self.options, *added))

    def with_secrets(self) -> Self:
        """Those typed for this login in this process, or else in any environment variable."""
        exported = (Url.of(text) for text in os.environ.values() if is_url(text))
        for other in chain([*_typed.values()], exported):
            if other.secrets and other._login == self._login:
                secret = tuple(pair for pair in other.options if _SECRET.match(pair))
                options = self.options + secret
                return replace(self, user=other.user, password=other.password, options=options)
        return self

    def remember_secrets(self) -> None:
        if self.secrets:
            _typed[self._login] = self

    def forget_secrets(self) -> None:
        _typed.pop(self._login, None)

    def hide(self, message: str) -> str:
        """Drivers quote parts of a URL in their complaints."""
        for secret in self.secrets:
            message = message.replace(secret, "***").replace(quote(secret, safe=""), "***")
        return message

    @property
    def _login(self) -> tuple[str, ...]:
        """Our own options choose a table or a schema, and never a server."""
        url = self.public.without("table").without("schema")
        kind = "postgresql" if url.kind == "postgres" else url.kind
        place = url.place.partition("/")[0] if kind in OBJECT_STORES else url.place
        return kind, unquote(url.user), place, *sorted(url.options)


def is_url(text: str) -> bool:
    return bool(re.match(_SCHEME, text.strip()))


def is_database(text: str) -> bool:
    return is_url(text) and Url.of(text).kind not in OBJECT_STORES


def without_secrets(message: str) -> str:
    """For a message that may quote what a user typed."""
    message = re.sub(rf"{_SCHEME}\S+", lambda found: str(Url.of(found[0]).public), message)
    return re.sub(r"(?i)(?<=\w:)(?!//)\S+(?=@)|(?<=password=)\S+|(?<=pwd=)\S+", "***", message)
