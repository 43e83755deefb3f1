"""What the marts say of the published forecast, tier by tier, with the charts that show it."""

from dataclasses import dataclass
from functools import cached_property

from truecast.charts.chart import Chart
from truecast.report import accuracy_charts, calibration_charts
from truecast.report.wording import Period, tier_name
from truecast.warehouse.results import Results, Row

MOST_TIERS = 11
_TIERS = """
    select
        if(grouping(tier) = 1, 'all', tier) as tier,
        count(*) as series, min(length) as shortest, max(length) as longest
    from series group by rollup (tier) order by grouping(tier) desc, series desc, tier
"""
# A candidate goes by its model's name, and by its interval method's too if the model has several.
_CANDIDATES = """(
    select
        model, interval_method, is_published,
        model || if(count(*) over same = 1, '', ' (' || interval_method || ')') as name,
        model = 'seasonal_naive' and not bool_or(is_published) over same
            and interval_method = min(interval_method) over same as is_naive
    from candidates window same as (partition by model)
)"""


@dataclass
class Tier:
    results: Results
    tier: str
    series: int
    shortest: int
    longest: int

    @property
    def name(self) -> str:
        return tier_name(self.tier)

    @property
    def lengths(self) -> str:
        longest = Period.of(self.results.frequency).count(self.longest)
        return f"{self.shortest:,}–{longest}" if self.shortest < self.longest else longest

    @cached_property
    def leaderboard(self) -> list[Row]:
        return self._rows("leaderboard", order="rank, skill desc, name")

    @property
    def published(self) -> Row | None:
        return next((row for row in self.leaderboard if row.is_published), None)

    @cached_property
    def levels(self) -> list[Row]:
        return self._rows("reliability", "marts.is_published", "level")

    def level(self, level: int) -> Row | None:
        return next((row for row in self.levels if row.level == level), None)

    @cached_property
    def verdict(self) -> str:
        rows = self._rows("calibration", "marts.is_published")
        return rows[0].verdict if rows else "untested"

    @cached_property
    def live(self) -> Row | None:
        return self.results.first("from live_accuracy where tier = ?", self.tier)

    def reliability_chart(self) -> Chart | None:
        return calibration_charts.reliability(self.levels) if self.levels else None

    def sharpness_chart(self) -> Chart | None:
        if not self.levels:
            return None
        naive = self._rows("reliability", "is_naive", "level")
        # In a large panel it has only a sample's rows, whose widths cannot be compared.
        alike = [row for row in naive if row.scored == self.levels[0].scored]
        return calibration_charts.sharpness(self.levels, alike)

    def pit_chart(self) -> Chart | None:
        bins = self._rows("pit_histogram", "marts.is_published", "pit_low")
        return calibration_charts.pit_histogram(bins) if bins else None

    def ranks_chart(self) -> Chart | None:
        models = self._rows("model_ranks", "series > 1", "mean_rank, name")
        return accuracy_charts.mean_ranks(models) if len(models) > 1 else None

    def loss_chart(self) -> Chart | None:
        ranked = [row for row in self.leaderboard if row.rank and row.crps is not None]
        return accuracy_charts.losses(ranked) if ranked else None

    def error_chart(self) -> Chart | None:
        published = self._rows("accuracy_by_step", "is_published", "step")
        naive = self._rows("accuracy_by_step", "is_naive", "step")
        return accuracy_charts.error_by_step(published, naive, self._noun) if published else None

    def coverage_chart(self) -> Chart | None:
        steps = self._rows("reliability_by_step", "marts.is_published and level = 80", "step")
        return calibration_charts.coverage_by_step(steps, self._noun) if steps else None

    def live_charts(self) -> list[Chart]:
        query = "select ds as date, * from live_accuracy_by_date where tier = ?"
        days = self.results.rows(f"{query} order by ds desc limit 2000", self.tier)[::-1]
        titles = {"mase": "Error (MASE)", "coverage_80": "Actuals inside the 80% interval"}
        return [
            accuracy_charts.live_against_promised(days, *item) for item in titles.items() if days
        ]

    @property
    def _noun(self) -> str:
        return Period.of(self.results.frequency).noun

    def _rows(self, mart: str, where: str = "true", order: str = "name") -> list[Row]:
        query = f"""
            select marts.*, name
            from {mart} as marts join {_CANDIDATES} using (model, interval_method)
            where tier = ? and {where} order by {order}
        """
        return self.results.rows(query, self.tier)


@dataclass(frozen=True)
class Scores:
    overall: Tier
    tiers: list[Tier]  # the largest, by name; none where one tier is the whole
    left_out: int

    @classmethod
    def of(cls, results: Results) -> Scores:
        overall, *tiers = (Tier(results, **vars(row)) for row in results.rows(_TIERS))
        shown = sorted(tiers[:MOST_TIERS], key=lambda tier: tier.tier) if len(tiers) > 1 else []
        return cls(overall, shown, max(len(tiers) - MOST_TIERS, 0))

    @property
    def has_counts(self) -> bool:
        """Whether enough series are small counts to lift the coverage."""
        query = "select avg(is_count::int) > 0.1 as are_many from series"
        return self.overall.results.rows(query)[0].are_many

    @property
    def replays(self) -> int:
        query = "select distinct run_id from live_accuracy_by_run join runs using (run_id)"
        return len(self.overall.results.rows(f"{query} where (settings ->> 'as_of') is not null"))

    @property
    def groups(self) -> list[Tier]:
        return [self.overall, *self.tiers]
