"""What a driver says, as a plain message with no secret in it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from truecast.core.errors import InputError
from truecast.core.urls import Url

_LONGEST = 500
_LOGIN_ADVICE = (
    " truecast stores no password. Export the whole URL in any environment variable, or the "
    "password in its driver's own, such as PGPASSWORD."
)


@contextmanager
def reaching(url: Url) -> Iterator[Url]:
    """Gives the URL with its secrets."""
    whole = url.with_secrets()
    try:
        yield whole
    except InputError:
        raise
    except Exception as error:  # each driver has classes of its own
        said = whole.hide(" ".join(str(getattr(error, "orig", error)).split()))
        said = re.sub(r"^[A-Z_]+: (\[libpq\] )?| SQLSTATE: \w+", "", said)[:_LONGEST].rstrip(".")
        advice = _LOGIN_ADVICE * ("password" in said and not whole.secrets)
        if "password" in said:  # so that a mistyped one does not hide the environment's
            url.forget_secrets()
        try:
            raise InputError(f"{url.public}: {said or type(error).__name__}.{advice}") from None
        except InputError as plain:
            plain.__context__ = None  # Dagster would store the driver's own words
            raise
