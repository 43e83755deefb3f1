# The tables that `--sink` writes, as sources of your own dbt project. Copy this into its models/.
# Each also has your key columns. Delete the tables that your runs do not make.
version: 2

sources:
  - name: truecast
    schema: "{{ var('truecast_schema', target.schema) }}"
    tables:
      - name: forecasts
        description: The published forecast. One row per series and future date.
        columns:
          - &run_id {name: run_id, description: The run that published the row., data_tests: [not_null]}
          - &unique_id {name: unique_id, description: The series' keys as one text.}
          - &ds {name: ds, description: The date.}
          - {name: mean, description: The expected value. Add these up for a total.}
          - {name: q10, description: The lower end of the 80% interval.}
          - {name: q50, description: The median.}
          - {name: q90, description: The upper end of the 80% interval.}

      - name: totals
        description: Sums with intervals of their own. One row per group and span of dates.
        columns:
          - *run_id
          - {name: total_by, description: The columns that make the groups.}
          - {name: name, description: The group.}
          - {name: first_ds, description: The first date of the span.}
          - {name: last_ds, description: Its last date.}
          - {name: mean, description: The expected sum.}

      - name: plan
        description: The final numbers, after overrides. One row per series and future date.
        columns:
          - *run_id
          - *unique_id
          - *ds
          - {name: forecast, description: The published mean.}
          - {name: final, description: The same after overrides.}
          - {name: reason, description: "Why it was overridden, if it was."}

      - name: orders
        description: What to order. One row per series.
        columns:
          - *run_id
          - *unique_id
          - {name: order_up_to, description: The stock that meets the service level.}
          - {name: quantity, description: What to order to reach it.}

      - name: exceptions
        description: What to review, largest first. One row per series or failed check.
        columns:
          - *run_id
          - {name: rank, description: Its place in the list.}
          - *unique_id
          - {name: kind, description: The gravest finding.}
          - {name: message, description: All that was found.}
          - {name: impact, description: The volume at stake in one period.}

      - name: truecast_tables
        description: Which run each table holds, and when it was written. One row per table.
