models:
  - name: best_quantities
    description: >
      The quantity with the lowest expected cost. One row per series and future date, or none
      unless the run was given `overage_cost` and `underage_cost`.
    columns:
      - {name: unique_id, data_type: varchar, description: "{{ doc('unique_id') }}"}
      - {name: ds, data_type: results.calendar_time, description: "{{ doc('ds') }}"}
      - {name: step, data_type: integer, description: "{{ doc('step') }}"}
      - {name: quantity, data_type: double, description: The forecast's quantile at the service level. Whole for a count series.}
      - {name: q50, data_type: double, description: "The median, for comparison."}
      - {name: service_level, data_type: double, description: "The chance of having enough that the costs call for: underage / (underage + overage)."}

  - name: costs
    description: >
      What following each model's best quantities would have cost, on the leaderboard's rows. One
      row per model, interval method and tier, or none unless the run was given costs.
    columns:
      - {name: model, data_type: varchar, description: "{{ doc('model') }}"}
      - {name: interval_method, data_type: varchar, description: "{{ doc('interval_method') }}"}
      - {name: tier, data_type: varchar, description: "{{ doc('tier_or_all') }}"}
      - {name: cost, data_type: double, description: The mean cost of units over and short for a series and date. Compare it only between rows with the same `scored`.}
      - {name: saving, data_type: double, description: "The share of seasonal naive's cost saved, on the same rows."}
      - {name: achieved_service_level, data_type: double, description: The share of actuals that the quantity met.}
      - {name: scored, data_type: bigint, description: "{{ doc('scored') }}"}

  - name: head_to_head
    description: >
      The published forecast against your own, on every row that both have. One row per system
      of yours and tier, or none unless the run was given `against`.
    columns:
      - {name: model, data_type: varchar, description: Your system.}
      - {name: tier, data_type: varchar, description: "{{ doc('tier_or_all') }}"}
      - {name: measure, data_type: varchar, description: "What decides: `crps` if your system gives every decile, or else `mase`."}
      - {name: saving, data_type: double, description: "The share of your system's error that truecast saves, by that measure. Below 0, yours is better."}
      - {name: winner, data_type: varchar, description: "`truecast` or your system. Null for a tie."}
      - {name: mase, data_type: double, description: "{{ doc('mase') }}"}
      - {name: your_mase, data_type: double, description: The same for your system.}
      - {name: crps, data_type: double, description: "{{ doc('crps') }}"}
      - {name: your_crps, data_type: double, description: "The same for your system, if it gives every decile."}
      - {name: bias, data_type: double, description: "{{ doc('bias') }}"}
      - {name: your_bias, data_type: double, description: "The same for your system, if it gives a point."}
      - {name: coverage_80, data_type: double, description: "{{ doc('coverage_80') }}"}
      - {name: your_coverage_80, data_type: double, description: "The same for your system, if it gives that interval."}
      - {name: series, data_type: bigint, description: "{{ doc('series_count') }}"}
      - {name: series_won, data_type: bigint, description: In how many of them truecast's median had the lower absolute error.}
      - {name: scored, data_type: bigint, description: "{{ doc('scored') }}"}

  - name: totals
    description: >
      Sums of the published forecast, with quantiles of their own. One row per group and span of
      steps, or none unless the run was given `total_by` or `total_over`.
    columns:
      - &total_by {name: total_by, data_type: varchar, description: "What series are grouped by: your column, `all`, or `unique_id` for each alone."}
      - &name {name: name, data_type: varchar, description: "The group, or the series."}
      - &series {name: series, data_type: integer, description: How many series are added up.}
      - &cutoff {name: cutoff, data_type: results.calendar_time, description: "{{ doc('cutoff') }}"}
      - &first_ds {name: first_ds, data_type: results.calendar_time, description: The first date that is added up.}
      - &last_ds {name: last_ds, data_type: results.calendar_time, description: The last date that is added up.}
      - &first_step {name: first_step, data_type: integer, description: The step of the first date.}
      - &last_step {name: last_step, data_type: integer, description: The step of the last date.}
      - &mean {name: mean, data_type: double, description: The sum of the published means.}
      - &q025 {name: q025, data_type: double, description: The 2.5% quantile. The 95% interval starts here.}
      - &q05 {name: q05, data_type: double, description: The 5% quantile. The 90% interval starts here.}
      - &q10 {name: q10, data_type: double, description: The 10% quantile. The 80% interval starts here.}
      - &q20 {name: q20, data_type: double, description: The 20% quantile.}
      - &q30 {name: q30, data_type: double, description: The 30% quantile.}
      - &q40 {name: q40, data_type: double, description: The 40% quantile.}
      - &q50 {name: q50, data_type: double, description: The median.}
      - &q60 {name: q60, data_type: double, description: The 60% quantile.}
      - &q70 {name: q70, data_type: double, description: The 70% quantile.}
      - &q80 {name: q80, data_type: double, description: The 80% quantile.}
      - &q90 {name: q90, data_type: double, description: The 90% quantile. The 80% interval ends here.}
      - &q95 {name: q95, data_type: double, description: The 95% quantile. The 90% interval ends here.}
      - &q975 {name: q975, data_type: double, description: The 97.5% quantile. The 95% interval ends here.}

  - name: total_backtests
    description: Totals from past cutoffs beside their actuals. One row per group, cutoff and span of steps.
    columns:
      [*total_by, *name, *series, *cutoff, *first_ds, *last_ds, *first_step, *last_step, *mean,
       *q025, *q05, *q10, *q20, *q30, *q40, *q50, *q60, *q70, *q80, *q90, *q95, *q975,
       {name: "y", data_type: double, description: "The actual total. Up to 5% of it may be unknown values, counted at their mean."}]

  - name: total_reliability
    description: Whether the intervals of totals hold in the backtests. One row per grouping, length of span and level.
    columns:
      - *total_by
      - {name: periods, data_type: integer, description: How many periods each total adds up.}
      - {name: level, data_type: integer, description: "The central interval, in percent: 20, 40, 60, 80, 90 or 95."}
      - {name: nominal, data_type: double, description: The share of actuals that it should cover.}
      - {name: coverage, data_type: double, description: "The share that it did cover, ends included."}
      - {name: relative_width, data_type: double, description: The sum of its widths over the sum of |actual|.}
      - {name: scored, data_type: bigint, description: How many totals these figures come from.}
      - {name: cutoffs, data_type: bigint, description: "How many cutoffs those come from. Totals of one cutoff tend to miss together."}
