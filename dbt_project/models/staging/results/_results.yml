anchors:
  - &unique_id {name: unique_id, data_type: varchar, description: "{{ doc('unique_id') }}"}
  - &model {name: model, data_type: varchar, description: "{{ doc('model') }}"}
  - &method {name: interval_method, data_type: varchar, description: "{{ doc('interval_method') }}"}
  - &tier {name: tier, data_type: varchar, description: "{{ doc('tier') }}"}
  - &cutoff {name: cutoff, data_type: results.calendar_time, description: "{{ doc('cutoff') }}"}
  - &ds {name: ds, data_type: results.calendar_time, description: "{{ doc('ds') }}"}
  - &step {name: step, data_type: integer, description: "{{ doc('step') }}"}

models:
  - name: series
    description: One row per series, as it stands at its last value.
    columns:
      - {<<: *unique_id, data_tests: [unique]}
      - *tier
      - &demand_class {name: demand_class, data_type: varchar, description: "{{ doc('demand_class') }}"}
      - &volume {name: volume, data_type: double, description: The mean absolute value over the latest season.}
      - &scale {name: scale, data_type: double, description: "The in-sample mean absolute seasonal-naive error, which MASE divides by. Null for a flat series or a single point."}
      - &squared_scale {name: squared_scale, data_type: double, description: "The in-sample mean squared seasonal-naive error, which RMSSE divides by."}
      - &is_count {name: is_count, data_type: boolean, description: "Whether the values are small, whole and not negative."}
      - &series_confidence {name: confidence, data_type: double, description: "The chance that an actual lands within the run's tolerance of the median, averaged over the horizon."}
      - {name: first_ds, data_type: results.calendar_time, description: "The date of the first value, or of a new item's launch."}
      - {name: last_ds, data_type: results.calendar_time, description: The date of the last value.}
      - {name: length, data_type: integer, description: Periods from the first value to the last.}
      - {name: filled, data_type: integer, description: How many of those periods were gaps.}
      - {name: transform, data_type: varchar, description: "`log` or `none`."}
      - {name: adf_statistic, data_type: double, description: The augmented Dickey–Fuller statistic.}
      - {name: adf_pvalue, data_type: double, description: Small where ADF rejects a unit root.}
      - {name: kpss_statistic, data_type: double, description: The KPSS statistic.}
      - {name: kpss_pvalue, data_type: double, description: Small where KPSS rejects stationarity.}
      - {name: verdict, data_type: varchar, description: "What the two tests say: `stationary`, `detrend`, `difference`, `inconclusive` or `untested`."}
      - {name: differences, data_type: integer, description: How many times autoregressive models difference the series.}
      - {name: seasonal_differences, data_type: integer, description: How many times they difference it by season.}
      - {name: status, data_type: varchar, description: "`active`, `stopped` if it ended long before the others, or `new` if it has no history."}
      - {name: keys, data_type: "map(varchar, varchar)", description: "Your own key columns, by name, as in `keys['store']`."}

  - name: observations
    description: One row per series and date, from its first value to its last.
    columns:
      - *unique_id
      - *ds
      - {name: "y", data_type: double, description: The value as given. Null in a gap.}
      - {name: y_used, data_type: double, description: The value that the models saw.}
      - {name: is_filled, data_type: boolean, description: "Whether this is a filled gap, which is never scored."}

  - name: forecasts
    description: The published forecast. One row per series and future date.
    columns:
      - *model
      - *method
      - *unique_id
      - *tier
      - *cutoff
      - *ds
      - *step
      - &mean {name: mean, data_type: double, description: "The expected value, which is the one to add up."}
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
      - &confidence {name: confidence, data_type: double, description: "The chance that the actual lands within the run's tolerance of the median, if the model gives one."}
      - {name: is_verified, data_type: boolean, description: Whether a backtest reached this step.}

  - name: backtests
    description: >
      Forecasts from past cutoffs beside their actuals. One row per model, interval method,
      series, cutoff and date. `candidates` says which series each model has.
    columns:
      [*model, *method, *unique_id, *tier, *cutoff, *ds, *step, *mean,
       *q025, *q05, *q10, *q20, *q30, *q40, *q50, *q60, *q70, *q80, *q90, *q95, *q975,
       {name: "y", data_type: double, description: The actual.}, *confidence]

  - name: origins
    description: What was known of a series when it was backtested. One row per series and cutoff.
    columns:
      - *unique_id
      - *tier
      - *demand_class
      - *volume
      - *scale
      - *squared_scale
      - *is_count
      - *series_confidence
      - *cutoff
      - {name: is_sampled, data_type: boolean, description: Whether models are compared on this series.}
      - {name: volume_band, data_type: varchar, description: "{{ doc('volume_band') }}"}

  - name: candidates
    description: One row per model and interval method that was backtested.
    columns:
      - *model
      - *method
      - {name: is_published, data_type: boolean, description: "{{ doc('is_published') }}"}
      - {name: reach, data_type: varchar, description: "Which series it was backtested on: `all`, the `sample`, a `few` of the sample, or those `given` in your own file."}

  - name: choices
    description: Whether the combination or a single model was used. One row per cutoff and tier, the latest included.
    columns:
      - *cutoff
      - *tier
      - *model
      - {name: reason, data_type: varchar, description: Why it was chosen.}

  - name: fallbacks
    description: One row per fit that failed and was replaced by a simpler forecast.
    columns:
      - *model
      - *unique_id
      - *cutoff
      - {name: reason, data_type: varchar, description: Why the fit failed.}

  - name: estimates
    description: Numbers from a model's latest fit, where asked for. One row per model, series and name.
    columns:
      - *model
      - *unique_id
      - &name {name: name, data_type: varchar, description: What the value is.}
      - &value {name: value, data_type: double, description: The fitted value.}

  - name: components
    description: >
      Paths through time from a model's latest fit, such as a trend, where asked for.
      One row per model, series, date and name.
    columns: [*model, *unique_id, *ds, *name, *value]

  - name: drivers
    description: >
      Why each published mean is what it is. One row per series, future date and driver, for the
      largest series up to 120,000 forecasts.
    columns:
      - *unique_id
      - *ds
      - {name: driver, data_type: varchar, description: "`baseline`, `season`, `holidays`, `event:` and its name, a known covariate's column, or `reconciliation`."}
      - {name: effect, data_type: double, description: Its part of the mean. The effects of a series and date add up to that.}

  - name: anomalies
    description: Series that end on an unlikely run of zeros or on one odd value, or that have lately stopped. They feed `exceptions`.
    columns:
      - *unique_id
      - {<<: *ds, description: The date of the last value.}
      - {name: periods, data_type: integer, description: How many values are amiss.}
      - {name: "y", data_type: double, description: "The last value, or null for a stop."}
      - {name: expected, data_type: double, description: What the values before it would suggest.}
      - {name: chance, data_type: double, description: "For zeros, how likely so many are."}
      - {name: distance, data_type: double, description: "For an odd value, how far it lies from the expected, in half-widths of a 95% interval."}

  - name: stockouts
    description: One row per series and date that is marked as a stock-out, or none unless the run was given `stockout`.
    columns:
      - *unique_id
      - *ds
      - {name: sales, data_type: double, description: What was sold.}
      - {name: demand, data_type: double, description: "An estimate of what would have been, which is never less."}
      - {name: lost_sales, data_type: double, description: The difference.}

  - name: totals
    description: >
      Sums of the published forecast, with quantiles of their own. One row per group and span of
      time, or none unless the run was given `total_by` or `total_over`.
    columns:
      - &total_by {name: total_by, data_type: varchar, description: "What series are grouped by: your column, `all`, or `unique_id` for each alone."}
      - &total_name {name: name, data_type: varchar, description: "The group, or the series."}
      - &total_series {name: series, data_type: integer, description: How many series are added up.}
      - *cutoff
      - &first_ds {name: first_ds, data_type: results.calendar_time, description: The first date that is added up.}
      - &last_ds {name: last_ds, data_type: results.calendar_time, description: The last date that is added up.}
      - &first_step {name: first_step, data_type: integer, description: "The step of the first date: 0 or less in a period that has begun."}
      - &last_step {name: last_step, data_type: integer, description: The step of the last date.}
      - &total_mean {name: mean, data_type: double, description: The sum of the published means.}
      - *q025
      - *q05
      - *q10
      - *q20
      - *q30
      - *q40
      - *q50
      - *q60
      - *q70
      - *q80
      - *q90
      - *q95
      - *q975
      - &period {name: period, data_type: varchar, description: "The calendar period, such as `month`. Null for a span of steps."}
      - &so_far {name: so_far, data_type: double, description: "The actuals of a period that has begun, which the mean and the quantiles include."}

  - name: total_backtests
    description: Totals from past cutoffs beside their actuals. One row per group, cutoff and span of steps.
    columns:
      [*total_by, *total_name, *total_series, *cutoff, *first_ds, *last_ds, *first_step, *last_step, *total_mean,
       *q025, *q05, *q10, *q20, *q30, *q40, *q50, *q60, *q70, *q80, *q90, *q95, *q975,
       *period, *so_far,
       &total_y {name: "y", data_type: double, description: "The actual total. Up to 5% of it may be unknown values, counted at their mean."}]

  - name: reconciliations
    description: The method that made the series and their groups agree. One row per cutoff, the latest included.
    columns:
      - *cutoff
      - &reconciliation {name: method, data_type: varchar, description: "{{ doc('reconciliation') }}"}
      - {name: reason, data_type: varchar, description: Why it was chosen.}

  - name: level_backtests
    description: >
      Each method's forecasts of a sample of each level, beside their actuals. One row per
      grouping, method, group, cutoff and date.
    columns:
      [*total_by, *reconciliation, *total_name, *cutoff, *ds, *step, *mean,
       *q025, *q05, *q10, *q20, *q30, *q40, *q50, *q60, *q70, *q80, *q90, *q95, *q975,
       *total_y, *scale, *squared_scale]

  - name: lead_time_demand
    description: >
      The demand over each series' lead time. One row per series at the latest cutoff, and per
      model, sampled series and cutoff in the backtests. None unless the run was given `lead_time`.
    columns:
      [*model, *unique_id, *tier, *cutoff,
       {name: lead_time, data_type: integer, description: "{{ doc('lead_time') }}"},
       {name: service_level, data_type: double, description: "{{ doc('service_level') }}"},
       {name: is_count, data_type: boolean, description: Whether its quantiles are whole numbers.},
       *mean, *q025, *q05, *q10, *q20, *q30, *q40, *q50, *q60, *q70, *q80, *q90, *q95, *q975,
       {name: "y", data_type: double, description: The actual demand. Null at the latest cutoff.}]

  - name: stock
    description: Your file of stock, as it was read. One row per series in it.
    columns:
      - *unique_id
      - {name: on_hand, data_type: double, description: "{{ doc('on_hand') }}"}
      - {name: on_order, data_type: double, description: "{{ doc('on_order') }}"}
      - {name: pack_size, data_type: double, description: Orders are multiples of it. By default 1 for a series of whole numbers.}
      - {name: minimum, data_type: double, description: The least that can be ordered.}

  - name: volume_thirds
    description: The volumes that cut the series into thirds at each cutoff.
