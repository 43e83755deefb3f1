"""What a series gets when a model cannot fit it, and how that is told."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from truecast.core.wording import quoted

FALLBACK = "theta"


def fallback_notes(fallbacks: pa.Table, series: int) -> Iterator[str]:
    """A note for each model among the rows of `fallbacks` that belong to the final forecast."""
    fallbacks = fallbacks.sort_by("unique_id")
    for model in sorted(fallbacks["model"].unique().to_pylist()):
        rows = fallbacks.filter(pc.field("model") == model)
        reason = str(rows["reason"][0]).rstrip(".")
        if series == 1:
            yield f"{model} could not fit the series, so {FALLBACK} forecast it. {reason}."
        else:
            yield (
                f"{model} could not fit {len(rows):,} of {series:,} series, so {FALLBACK} forecast "
                f"them. For {quoted(rows['unique_id'][0])}, the reason was: {reason}."
            )
