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
