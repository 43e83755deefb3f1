"""Where truecast's servers listen."""

from collections.abc import Iterator
from contextlib import contextmanager

from truecast.core.errors import InputError

HOST = "127.0.0.1"


@contextmanager
def taking(port: int) -> Iterator[None]:
    try:
        yield
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Cannot serve on port {port}: {error}. Name another with --port."
        ) from None
