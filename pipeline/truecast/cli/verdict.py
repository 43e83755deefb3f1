"""Who won against the user's own forecasts, in plain words."""

from typing import Any

from truecast.warehouse.build import Build


def verdicts(build: Build) -> list[str]:
    return [_verdict(row) for row in build.rows("from head_to_head where tier = 'all'")]


def _verdict(row: dict[str, Any]) -> str:
    model, measure, saving = row["model"], row["measure"], row["saving"]
    if row["winner"] is None:
        return f"Neither truecast nor {model} won, on the same {row['scored']:,} forecasts."
    has_won = row["winner"] == "truecast"
    margin = f"{abs(saving):.1%} " if saving is not None else ""
    return (
        f"truecast {'beat' if has_won else 'lost to'} {model}: its {measure.upper()} is "
        f"{margin}{'lower' if has_won else 'higher'} ({row[measure]:.3f} against "
        f"{row[f'your_{measure}']:.3f}) on the same {row['scored']:,} forecasts. "
        f"Its median was closer for {row['series_won']:,} of {row['series']:,} series."
    )
