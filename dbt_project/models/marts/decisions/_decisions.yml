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
