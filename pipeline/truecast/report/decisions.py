"""What a run answers only when asked: who won against the user's forecasts, totals and orders."""

from typing import NamedTuple

from truecast.warehouse.results import Results, Row

MOST_TOTALS = 3000  # shared evenly among the groupings
# The nearest calendar periods of each grouping, or else its longest spans, and the largest of them.
# The first release's builds have no calendar periods.
_TOTALS = f"""
    with lacking as (select null::varchar as period, 0.0 as so_far where false),
    spans as (
        select *, if(period is null, last_step - first_step + 1, 0) as periods
        from (from totals union all by name from lacking)
    ),
    held as (
        select total_by, period, if(period is null, periods, 0) as periods, coverage, scored
        from (from total_reliability union all by name from lacking) where level = 80
    )
    select spans.*, coverage, scored, row_number() over (
        partition by spans.total_by
        order by spans.period is null, spans.periods desc, last_step, first_step, mean desc, name
    ) as place
    from spans left join held on (spans.total_by, spans.period, spans.periods)
        is not distinct from (held.total_by, held.period, held.periods)
    qualify place * (select count(distinct total_by) from totals) <= {MOST_TOTALS}
    order by spans.total_by, place
"""
_LEVELS = """
    with held as (
        select total_by, level, coverage from total_reliability
        where periods = 1 and period is null and total_by != 'unique_id'
        union all
        select 'unique_id', level, coverage from reliability where is_published and tier = 'all'
    )
    select
        total_by, groups, skill, crps, bias,
        (select map(list(method), list(crps)) from level_leaderboard where total_by = own.total_by)
            as losses,
        (select min(crps) from level_leaderboard where total_by = own.total_by
            and method not in ('published', 'seasonal_naive')) as lowest,
        (select coverage from held where total_by = own.total_by and level = 80) as coverage_80,
        (select coverage from held where total_by = own.total_by and level = 95) as coverage_95
    from level_leaderboard as own where method = 'published' order by groups, total_by
"""


class Decisions(NamedTuple):
    totals: list[Row]
    levels: list[Row]
    reconciliation: Row | None
    service_levels: list[Row]

    @classmethod
    def of(cls, results: Results) -> Decisions:
        if not results.has("orders"):
            return cls(results.rows(_TOTALS), [], None, [])
        return cls(
            results.rows(_TOTALS),
            results.rows(_LEVELS),
            results.first("from reconciliations order by cutoff desc"),
            results.rows("from service_levels where tier = 'all'"),
        )


class Verdict(NamedTuple):
    """The two parts make one sentence."""

    headline: str
    detail: str


def verdicts(results: Results) -> list[Verdict]:
    return [_verdict(row) for row in results.rows("from head_to_head where tier = 'all'")]


def _verdict(row: Row) -> Verdict:
    theirs = row.model.replace("yours ", "your ", 1)
    same = f"on the same {row.scored:,} forecasts."
    if row.winner is None:
        return Verdict(f"Neither truecast nor {theirs} won,", same)
    has_won = row.winner == "truecast"
    margin = f"{abs(row.saving):.1%} " if row.saving is not None else ""
    ours, yours = getattr(row, row.measure), getattr(row, f"your_{row.measure}")
    return Verdict(
        f"truecast {'beat' if has_won else 'lost to'} {theirs}:",
        f"its {row.measure.upper()} is {margin}{'lower' if has_won else 'higher'} "
        f"({ours:.3f} against {yours:.3f}) {same} "
        f"Its median was closer for {row.series_won:,} of {row.series:,} series.",
    )
