"""The sizes past which input is refused."""

from truecast.core.errors import InputError

MAX_CELLS = 500_000_000  # values read, and periods summed over all series
MAX_LENGTH = 5_000_000  # periods in one series: nine years of minutes
MAX_TEXT = 2_000_000_000  # bytes of ids, or of another column of text, over all partitions
MAX_COLUMNS = 100_000
MAX_RAGGED_ROWS = 1_000_000  # rows of a text file with more or fewer cells than the rest
MAX_BLANK_ROWS = 5_000_000  # of a text file, beyond one for each row of data
MAX_CATEGORIES = 50  # in a text covariate, where each becomes a column


def refuse_past(limit: int, count: int, what: str, remedy: str) -> None:
    if count > limit:
        raise InputError(
            f"{what.replace('{}', f'{count:,}')}, and the limit is {limit:,}. {remedy}"
        )
