"""Best quantities and their cost, against the newsvendor's known answer."""

import numpy as np
import pytest
import scoringrules
from scipy import stats
from tests.marts.synthetic import Runs, World


def test_cost_is_the_pinball_loss_at_the_service_level(built, backtests):
    def cost(model):
        rows = backtests.query("model == @model")
        return 5 * scoringrules.quantile_score(rows.y, rows.q80, 0.8).mean()

    found = built.sql("from costs where tier = 'all'")
    drift = found.set_index("model").loc["drift"]

    assert drift.cost == pytest.approx(cost("drift"))
    assert drift.saving == pytest.approx(1 - cost("drift") / cost("seasonal_naive"))


@pytest.mark.parametrize(("service_level", "error"), [(0.75, 0.01), (0.99, 0.06)])
def test_best_quantity_is_the_true_quantile_between_and_past_ours(tmp_path, service_level, error):
    world = World(size=30)
    costs = {"underage_cost": service_level, "overage_cost": 1 - service_level}
    built = Runs(tmp_path, costs).build(world.results(cutoffs=[]), selection=["best_quantities"])
    found = built.sql("from best_quantities where step = 1 order by unique_id")

    gaps = np.abs(found.quantity - world.level - world.sd * stats.norm.ppf(service_level))
    assert (gaps <= error * world.sd)[~world.is_count].all()
    assert (found.quantity[world.is_count] % 1 == 0).all()
    assert list(found.service_level) == pytest.approx([service_level] * world.size)
