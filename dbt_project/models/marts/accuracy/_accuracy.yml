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
      rows are scored on the very same forecasts. An unranked model mostly fell back, or ran on
      fewer series: judge such a one by its skills and win rates, which compare it on its own rows.
    columns:
      - {name: rank, data_type: bigint, description: "Place in the tier by CRPS. Null for a model that lacks some of the rows, or the deciles, or that mostly fell back."}
      - *model
      - *method
      - *tier
      - &mase {name: mase, data_type: double, description: "{{ doc('mase') }}"}
      - &crps {name: crps, data_type: double, description: "{{ doc('crps') }}"}
      - &wql {name: wql, data_type: double, description: "{{ doc('wql') }}"}
      - &rmsse {name: rmsse, data_type: double, description: "{{ doc('rmsse') }}"}
      - &smape {name: smape, data_type: double, description: "{{ doc('smape') }}"}
      - &bias {name: bias, data_type: double, description: "{{ doc('bias') }}"}
      - &winkler {name: winkler, data_type: double, description: "{{ doc('winkler') }}"}
      - &coverage_80 {name: coverage_80, data_type: double, description: "{{ doc('coverage_80') }}"}
      - *scored
      - &skill {name: skill, data_type: double, description: "The share of seasonal naive's CRPS saved, on the same rows."}
      - {name: mase_skill, data_type: double, description: "The share of seasonal naive's MASE saved, on the same rows."}
      - {name: win_rate, data_type: double, description: How often a series at a cutoff had a lower CRPS than with seasonal naive. Ties count half.}
      - {name: skill_vs_published, data_type: double, description: "The share of the published forecast's CRPS saved, on the same rows. Below 0, this model is worse."}
      - {name: win_rate_vs_published, data_type: double, description: The win rate against the published forecast.}
      - *series
      - {name: unscaled_series, data_type: bigint, description: "How many of those series had no scale at any cutoff, and so are left out of the scaled metrics."}
      - {name: fallback_share, data_type: double, description: "The share of its fits that failed, and have `theta`'s forecast under its name."}
      - *is_published

  - name: series_scores
    description: >
      Backtest accuracy of each series. One row per model, interval method and series: every
      series for the published forecast, and the sampled ones for the rest.
    columns:
      [*model, *method, {name: unique_id, data_type: varchar, description: "{{ doc('unique_id') }}"},
       *mase, *crps, *wql, *rmsse, *smape, *bias, *winkler, *coverage_80, *scored, *is_published]

  - name: accuracy_by_step
    description: How error grows, on the leaderboard's rows. One row per model, interval method, tier and step.
    columns:
      [*model, *method, *tier, {name: step, data_type: integer, description: "{{ doc('step') }}"},
       *mase, *crps, *skill, *scored]

  - name: pinball_losses
    description: Which quantiles a model gets right, on the leaderboard's rows. One row per model, interval method, tier and quantile.
    columns:
      - *model
      - *method
      - *tier
      - {name: quantile, data_type: double, description: "The quantile's level, from 0.025 to 0.975."}
      - {name: scaled_loss, data_type: double, description: "The mean pinball loss, scaled as MASE is."}
      - {name: loss, data_type: double, description: "The mean pinball loss, in the data's units."}
      - *scored

  - name: model_ranks
    description: >
      Which models cannot be told from the best: Friedman's test with Nemenyi's critical
      difference (MCB), at 5%. One row per ranked row of the leaderboard.
    columns:
      - *model
      - *method
      - *tier
      - {name: mean_rank, data_type: double, description: "The model's place by CRPS within a series, averaged over series."}
      - {name: rank_low, data_type: double, description: The mean rank less half the critical difference. Models whose ranges overlap cannot be told apart.}
      - {name: rank_high, data_type: double, description: The mean rank plus half the critical difference.}
      - {name: critical_difference, data_type: double, description: The largest gap between mean ranks that chance explains.}
      - {name: friedman_statistic, data_type: double, description: "Friedman's statistic for the tier, corrected for ties."}
      - {name: friedman_pvalue, data_type: double, description: Small where the tier's models are not all alike.}
      - {name: is_tied_with_best, data_type: boolean, description: Whether the model cannot be told from the one with the best mean rank.}
      - *series
