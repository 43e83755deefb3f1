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

  - name: total_reliability
    description: Whether the intervals of totals hold in the backtests. One row per grouping, length of span and level.
    columns:
      - {name: total_by, data_type: varchar, description: "What series are grouped by: your column, `all`, or `unique_id` for each alone."}
      - {name: periods, data_type: integer, description: "How many periods each total adds up, or the longest did."}
      - {name: level, data_type: integer, description: "The central interval, in percent: 20, 40, 60, 80, 90 or 95."}
      - {name: nominal, data_type: double, description: The share of actuals that it should cover.}
      - {name: coverage, data_type: double, description: "The share that it did cover, ends included."}
      - {name: relative_width, data_type: double, description: The sum of its widths over the sum of |actual|.}
      - {name: scored, data_type: bigint, description: How many totals these figures come from.}
      - {name: cutoffs, data_type: bigint, description: "How many cutoffs those come from. Totals of one cutoff tend to miss together."}
      - {name: period, data_type: varchar, description: "The calendar period, such as `month`. Null for a span of steps."}

  - name: level_leaderboard
    description: >
      Each method of reconciliation at each level of the hierarchy, on the same sample of its
      backtests. One row per grouping and method, or none unless the run was given `total_by`.
    columns:
      - {name: total_by, data_type: varchar, description: "The level: your column, `all`, or `unique_id` for the series themselves."}
      - {name: rank, data_type: bigint, description: "By CRPS, within the level."}
      - {name: method, data_type: varchar, description: "One of those in `level_backtests`, or `published` for the one that each cutoff chose."}
      - {name: mase, data_type: double, description: "{{ doc('mase') }}"}
      - {name: crps, data_type: double, description: "{{ doc('crps') }}"}
      - {name: wql, data_type: double, description: "{{ doc('wql') }}"}
      - {name: rmsse, data_type: double, description: "{{ doc('rmsse') }}"}
      - {name: smape, data_type: double, description: "{{ doc('smape') }}"}
      - {name: bias, data_type: double, description: "{{ doc('bias') }}"}
      - {name: winkler, data_type: double, description: "{{ doc('winkler') }}"}
      - {name: coverage_80, data_type: double, description: "{{ doc('coverage_80') }}"}
      - {name: scored, data_type: bigint, description: "{{ doc('scored') }}"}
      - {name: groups, data_type: bigint, description: How many groups or series those are of.}
      - {name: skill, data_type: double, description: The share of seasonal naive's CRPS saved.}

  - name: orders
    description: What to order. One row per series, or none unless the run was given `lead_time`.
    columns:
      - {name: unique_id, data_type: varchar, description: "{{ doc('unique_id') }}", data_tests: [unique]}
      - {name: order_up_to, data_type: double, description: The stock that meets the demand over the lead time at the service level. It is 0 for a series that has stopped.}
      - {name: quantity, data_type: double, description: "What brings the stock on hand and on order up to that, in whole packs and no less than the minimum. Null without a stock on hand."}
      - {name: lead_time, data_type: integer, description: "{{ doc('lead_time') }}"}
      - {name: service_level, data_type: double, description: "{{ doc('service_level') }}"}
      - {name: demand, data_type: double, description: "The expected demand over the lead time, after any overrides."}
      - {name: safety_stock, data_type: double, description: How far `order_up_to` lies above that.}
      - {name: on_hand, data_type: double, description: "{{ doc('on_hand') }}"}
      - {name: on_order, data_type: double, description: "{{ doc('on_order') }}"}

  - name: service_levels
    description: >
      What ordering up to the published forecast's level achieved in the backtests, beside seasonal
      naive's. One row per model and tier, or none unless the run was given `lead_time`.
    columns:
      - {name: model, data_type: varchar, description: "{{ doc('model') }}"}
      - {name: tier, data_type: varchar, description: "{{ doc('tier_or_all') }}"}
      - {name: service_level, data_type: double, description: The mean of those asked for.}
      - {name: achieved_service_level, data_type: double, description: The share of lead times in which the stock did not run out.}
      - {name: fill_rate, data_type: double, description: The share of the demand that it met.}
      - {name: stock, data_type: double, description: The mean stock that was ordered up to.}
      - {name: left_over, data_type: double, description: The mean stock that was left at the end of the lead time.}
      - {name: scored, data_type: bigint, description: How many lead times these figures come from.}
