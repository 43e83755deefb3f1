anchors:
  - &model {name: model, data_type: varchar, description: "{{ doc('model') }}"}
  - &method {name: interval_method, data_type: varchar, description: "{{ doc('interval_method') }}"}
  - &tier {name: tier, data_type: varchar, description: "{{ doc('tier_or_all') }}"}
  - &scored {name: scored, data_type: bigint, description: "{{ doc('scored') }}"}
  - &series {name: series, data_type: bigint, description: "{{ doc('series_count') }}"}
  - &is_published {name: is_published, data_type: boolean, description: "{{ doc('is_published') }}"}

models:
  - name: leaderboard
    description: >
      Backtest accuracy. One row per model, interval method and tier, plus tier `all`. Ranked
      rows are scored on the very same forecasts. An unranked model ran on fewer series: judge
      it by its skills and win rates, which compare it on its own rows.
    columns:
      - {name: rank, data_type: bigint, description: "Place in the tier by CRPS. Null for a model that lacks some of the rows."}
      - *model
      - *method
      - *tier
      - &mase {name: mase, data_type: double, description: "{{ doc('mase') }}"}
      - &crps {name: crps, data_type: double, description: "{{ doc('crps') }}"}
      - &wql {name: wql, data_type: double, description: "The sum of unscaled CRPS over the sum of |actual|, so large series weigh most."}
      - &rmsse {name: rmsse, data_type: double, description: "The mean's root mean squared error, over that of seasonal naive in sample."}
      - &smape {name: smape, data_type: double, description: "The median's symmetric absolute percentage error, from 0 to 2."}
      - &bias {name: bias, data_type: double, description: "{{ doc('bias') }}"}
      - &winkler {name: winkler, data_type: double, description: "The 80% interval's width plus ten times any miss, scaled as MASE is."}
      - &coverage_80 {name: coverage_80, data_type: double, description: "{{ doc('coverage_80') }}"}
      - *scored
      - {name: skill, data_type: double, description: "The share of seasonal naive's CRPS saved, on the same rows."}
      - {name: mase_skill, data_type: double, description: "The share of seasonal naive's MASE saved, on the same rows."}
      - {name: win_rate, data_type: double, description: How often a series at a cutoff had a lower CRPS than with seasonal naive. Ties count half.}
      - {name: skill_vs_published, data_type: double, description: "The share of the published forecast's CRPS saved, on the same rows. Below 0, this model is worse."}
      - {name: win_rate_vs_published, data_type: double, description: The win rate against the published forecast.}
      - *series
      - {name: unscaled_series, data_type: bigint, description: "How many of those series had no scale at any cutoff, and so are left out of the scaled metrics."}
      - *is_published
