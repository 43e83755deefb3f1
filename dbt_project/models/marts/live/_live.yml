anchors:
  - &run_id {name: run_id, data_type: varchar, description: "{{ doc('run_id') }}"}
  - &tier {name: tier, data_type: varchar, description: "{{ doc('tier_or_all') }}"}
  - &scored {name: scored, data_type: bigint, description: "{{ doc('scored') }}"}
  - &promise {data_type: double, description: "What the backtest of the run that made the forecasts showed, at the same steps ahead."}

models:
  - name: live_accuracy
    description: >
      How past published forecasts did once their actuals arrived, beside what their backtests
      promised. One row per tier, plus `all`. Empty until new data reaches a date that was forecast.
    columns:
      - *tier
      - &mase {name: mase, data_type: double, description: "{{ doc('mase') }}"}
      - &promised_mase {<<: *promise, name: promised_mase}
      - &crps {name: crps, data_type: double, description: "{{ doc('crps') }}"}
      - &promised_crps {<<: *promise, name: promised_crps}
      - &bias {name: bias, data_type: double, description: "{{ doc('bias') }}"}
      - &promised_bias {<<: *promise, name: promised_bias}
      - &coverage_80 {name: coverage_80, data_type: double, description: "{{ doc('coverage_80') }}"}
      - &promised_80 {<<: *promise, name: promised_coverage_80}
      - &coverage_95 {name: coverage_95, data_type: double, description: The share of actuals inside the 95% interval.}
      - &promised_95 {<<: *promise, name: promised_coverage_95}
      - *scored

  - name: live_accuracy_by_date
    description: "`live_accuracy`, with a row for each date that was forecast, by however many runs."
    columns:
      [{name: ds, data_type: results.calendar_time, description: "{{ doc('ds') }}"}, *tier,
       *mase, *promised_mase, *crps, *promised_crps, *bias, *promised_bias,
       *coverage_80, *promised_80, *coverage_95, *promised_95, *scored]

  - name: live_accuracy_by_run
    description: "`live_accuracy`, with a row for each run that published the forecasts."
    columns:
      [{name: cutoff, data_type: results.calendar_time, description: "{{ doc('cutoff') }}"}, *run_id, *tier,
       *mase, *promised_mase, *crps, *promised_crps, *bias, *promised_bias,
       *coverage_80, *promised_80, *coverage_95, *promised_95, *scored]

  - name: drift
    description: >
      Whether the newest live errors are beyond chance. One row per tier (plus `all`) and
      measure, where a backtest promised enough to judge by.
    columns:
      - *tier
      - {name: measure, data_type: varchar, description: "`coverage` of the 80% interval, `bias` as the mean signed sMAPE, or `accuracy` as MASE with each error capped at 5."}
      - {name: observed, data_type: double, description: "The measure, for the latest published forecast that has met actuals."}
      - &promised {<<: *promise, name: promised}
      - {name: margin, data_type: double, description: "How far from the promise chance can take it: three standard deviations."}
      - {name: is_drifting, data_type: boolean, description: Whether it is past the margin and off by over 0.02. Better accuracy is not drift.}
      - {name: message, data_type: varchar, description: "The finding, in a sentence."}
      - *scored

  - name: promises
    description: >
      What this run's backtest says to expect of its published forecast. The record keeps it, for
      later runs to hold the outcome against. One row per tier, step and measure.
    columns:
      - *tier
      - {name: step, data_type: integer, description: "{{ doc('step') }}"}
      - {name: measure, data_type: varchar, description: "`mase`, `crps`, `bias`, `coverage_80`, `coverage_95`, or drift's `capped_mase` and `symmetric_bias`."}
      - *promised
      - {name: swing, data_type: double, description: The standard deviation of one date's reading around the promise. Null with too few backtests to tell.}
      - {name: noise, data_type: double, description: "Roughly, the same for a single forecast."}
      - *scored

  - name: revisions
    description: >
      How far each run moved the medians that the run before had published for the same dates, on
      up to 5,000 series. One row per run and tier.
    columns:
      - *run_id
      - {name: previous_run_id, data_type: varchar, description: The run that published before it.}
      - *tier
      - {name: revision, data_type: double, description: "The sum of |change|, over the sum of |earlier median|."}
      - {name: net_revision, data_type: double, description: "The same with signs kept. Above 0, forecasts went up."}
      - {name: series, data_type: bigint, description: "{{ doc('series_count') }}"}
      - *scored
