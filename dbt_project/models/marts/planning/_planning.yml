anchors:
  - &unique_id {name: unique_id, data_type: varchar, description: "{{ doc('unique_id') }}"}
  - &final {name: final, data_type: double, description: "{{ doc('final') }}"}

models:
  - name: plan
    description: The final numbers. One row per series and future date.
    columns:
      - *unique_id
      - {name: ds, data_type: results.calendar_time, description: "{{ doc('ds') }}"}
      - {name: forecast, data_type: double, description: The published mean.}
      - *final
      - {name: reason, data_type: varchar, description: "{{ doc('reason') }}"}
      - {name: author, data_type: varchar, description: "{{ doc('author') }}"}

  - name: plan_totals
    description: The same for each row of `totals`.
    columns:
      - {name: total_by, data_type: varchar, description: "What series are grouped by: your column, `all`, or `unique_id` for each alone."}
      - {name: name, data_type: varchar, description: "The group, or the series."}
      - {name: first_ds, data_type: results.calendar_time, description: The first date that is added up.}
      - {name: last_ds, data_type: results.calendar_time, description: The last date that is added up.}
      - {name: period, data_type: varchar, description: "The calendar period, such as `month`. Null for a span of steps."}
      - {name: forecast, data_type: double, description: The total's mean.}
      - *final

  - name: value_added
    description: >
      Whether overrides helped, on the overridden forecasts whose actuals have arrived. One row per
      author, reason and step of the process.
    columns:
      - {name: author, data_type: varchar, description: "The author, or `all`."}
      - {name: reason, data_type: varchar, description: "The reason, or `all`."}
      - {name: step, data_type: varchar, description: "`naive` for seasonal naive, `forecast` for the published mean, or `final` for the plan."}
      - {name: mae, data_type: double, description: The mean absolute error.}
      - {name: wape, data_type: double, description: The sum of absolute errors over the sum of |actual|.}
      - {name: bias, data_type: double, description: "{{ doc('bias') }}"}
      - {name: value_added, data_type: double, description: "The share of the previous step's error that this one saved. Below 0, it did harm."}
      - {name: scored, data_type: bigint, description: "{{ doc('scored') }}"}

  - name: exceptions
    description: What to review, largest first. One row per series that needs it, and per failed check.
    columns:
      - {name: rank, data_type: bigint, description: "By impact. Failed checks come last."}
      - {<<: *unique_id, description: "The series, or null for a check."}
      - {name: kind, data_type: varchar, description: "`stockout`, `outside_interval`, `revision`, `bias`, `new`, `stopped` or `failed_check`."}
      - {name: message, data_type: varchar, description: All that was found.}
      - {name: impact, data_type: double, description: "The volume at stake in one period, in the data's units."}
      - {name: ds, data_type: results.calendar_time, description: "The date that it is about, if there is one."}
      - {name: false_alarms, data_type: double, description: "How many findings this strong a run would give by chance alone. Null for a plain fact."}
