anchors:
  - &model {name: model, data_type: varchar, description: "{{ doc('model') }}"}
  - &method {name: interval_method, data_type: varchar, description: "{{ doc('interval_method') }}"}
  - &tier {name: tier, data_type: varchar, description: "{{ doc('tier_or_all') }}"}
  - &scored {name: scored, data_type: bigint, description: "{{ doc('scored') }}"}
  - &effective_rows {name: effective_rows, data_type: double, description: "How many independent rows they are worth, given that rows of one series, date or cutoff move together."}
  - &is_published {name: is_published, data_type: boolean, description: "{{ doc('is_published') }}"}

models:
  - name: reliability
    description: >
      Whether intervals hold, over all of a model's backtests. One row per model, interval
      method, tier (plus `all`) and level.
    columns:
      - *model
      - *method
      - *tier
      - &level {name: level, data_type: integer, description: "The central interval, in percent: 20, 40, 60, 80, 90 or 95."}
      - &nominal {name: nominal, data_type: double, description: The share of actuals that it should cover.}
      - &coverage {name: coverage, data_type: double, description: "The share that it did cover, ends included."}
      - &low {name: coverage_low, data_type: double, description: The low end of a 95% confidence interval for coverage.}
      - &high {name: coverage_high, data_type: double, description: The high end of a 95% confidence interval for coverage.}
      - &width {name: width, data_type: double, description: "The interval's mean width, in the data's units."}
      - &scaled_width {name: scaled_width, data_type: double, description: "The interval's mean width, scaled as MASE is."}
      - *scored
      - *effective_rows
      - *is_published

  - name: reliability_by_step
    description: "`reliability`, with a row for each step ahead."
    columns:
      [*model, *method, *tier, {name: step, data_type: integer, description: "{{ doc('step') }}"},
       *level, *nominal, *coverage, *low, *high, *width, *scaled_width, *scored, *effective_rows, *is_published]

  - name: reliability_by_volume_band
    description: "`reliability`, with a row for each volume band."
    columns:
      [*model, *method, *tier, {name: volume_band, data_type: varchar, description: "{{ doc('volume_band') }}"},
       *level, *nominal, *coverage, *low, *high, *width, *scaled_width, *scored, *effective_rows, *is_published]

  - name: reliability_by_demand_class
    description: "`reliability`, with a row for each demand class."
    columns:
      [*model, *method, *tier, {name: demand_class, data_type: varchar, description: "{{ doc('demand_class') }}"},
       *level, *nominal, *coverage, *low, *high, *width, *scaled_width, *scored, *effective_rows, *is_published]

  - name: calibration
    description: >
      A plain verdict on each forecast distribution, from its PIT: where in it the actuals fell.
      One row per model, interval method and tier.
    columns:
      - *model
      - *method
      - *tier
      - {name: verdict, data_type: varchar, description: "`calibrated`, `too narrow`, `too wide` or `biased`; or `inconclusive` where the backtest is too short to tell."}
      - {name: calibration_error, data_type: double, description: The mean absolute gap between a quantile's level and the share of actuals under it.}
      - {name: ks_statistic, data_type: double, description: "The largest such gap: the Kolmogorov–Smirnov statistic of the PIT, at the 13 quantiles."}
      - {name: ks_pvalue, data_type: double, description: "Small where the PIT is not uniform, given the effective rows."}
      - *scored
      - *effective_rows
      - *is_published

  - name: pit_histogram
    description: >
      Where actuals fell in their forecasts, with ties broken at random. One row per model,
      interval method, tier and tenth. Flat is calibrated, a U too narrow, a hump too wide and a
      slope biased.
    columns:
      - *model
      - *method
      - *tier
      - {name: pit_low, data_type: double, description: The quantile at which the bin starts.}
      - {name: pit_high, data_type: double, description: The quantile at which the bin ends.}
      - {name: share, data_type: double, description: "The share of actuals in the bin, which should be 0.1."}
      - *scored
      - *is_published

  - name: bias_by_cutoff
    description: Whether forecasts leaned one way, and when. One row per model, interval method, tier and cutoff.
    columns:
      - *model
      - *method
      - *tier
      - {name: cutoff, data_type: results.calendar_time, description: "{{ doc('cutoff') }}"}
      - {name: bias, data_type: double, description: "{{ doc('bias') }}"}
      - {name: share_under_median, data_type: double, description: "The share of actuals under the median, which should be 0.5. Every series weighs alike."}
      - {name: coverage_80, data_type: double, description: "{{ doc('coverage_80') }}"}
      - *scored
      - *is_published

  - name: confidence_reliability
    description: >
      Whether `confidence` means what it says. One row per model that gives one, interval method,
      tier and tenth of confidence.
    columns:
      - *model
      - *method
      - *tier
      - {name: confidence_low, data_type: double, description: The confidence at which the bin starts.}
      - {name: confidence_high, data_type: double, description: The confidence at which the bin ends.}
      - {name: predicted, data_type: double, description: The mean confidence in the bin.}
      - {name: observed, data_type: double, description: The share of actuals that landed within the run's tolerance of the median.}
      - {name: observed_low, data_type: double, description: The low end of a 95% confidence interval for that share.}
      - {name: observed_high, data_type: double, description: The high end of a 95% confidence interval for that share.}
      - *scored
      - *effective_rows
      - *is_published
