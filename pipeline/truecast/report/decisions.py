"""What a run answers only when asked: who won against the user's forecasts, and the totals."""

from typing import NamedTuple

from truecast.warehouse.results import Results, Row

MOST_TOTALS = 12  # of each grouping
# The longest spans of each grouping, and of those the nearest and largest.
TOTALS = f"""
    select totals.*, coverage, scored
    from (
        select *, last_step - first_step + 1 as periods from totals
        qualify row_number() over (
            partition by total_by order by periods desc, first_step, mean desc, name
        ) <= {MOST_TOTALS}
    ) as totals
    left join (from total_reliability where level = 80) using (total_by, periods)
    order by total_by, periods desc, first_step, mean desc, name
"""


class Verdict(NamedTuple):
    """The two parts make one sentence."""

    headline: str
    detail: str


def verdicts(results: Results) -> list[Verdict]:
    return [_verdict(row) for row in results.rows("from head_to_head where tier = 'all'")]


def _verdict(row: Row) -> Verdict:
    same = f"on the same {row.scored:,} forecasts."
    if row.winner is None:
        return Verdict(f"Neither truecast nor {row.model} won,", same)
    has_won = row.winner == "truecast"
    margin = f"{abs(row.saving):.1%} " if row.saving is not None else ""
    ours, yours = getattr(row, row.measure), getattr(row, f"your_{row.measure}")
    return Verdict(
        f"truecast {'beat' if has_won else 'lost to'} {row.model}:",
        f"its {row.measure.upper()} is {margin}{'lower' if has_won else 'higher'} "
        f"({ours:.3f} against {yours:.3f}) {same} "
        f"Its median was closer for {row.series_won:,} of {row.series:,} series.",
    )
