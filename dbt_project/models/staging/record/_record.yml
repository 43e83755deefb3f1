anchors:
  - &run_id {name: run_id, data_type: varchar, description: "{{ doc('run_id') }}"}
  - &message {name: message, data_type: varchar, description: "What was found, and what to do about it."}
  - &examples {name: examples, data_type: varchar, description: "Some of the rows at fault, as a JSON list."}

models:
  - name: runs
    description: One row per run, however it ended.
    columns:
      - *run_id
      - {name: status, data_type: varchar, description: "`succeeded`, `replayed` (and only put on record), `stopped` by its input, `failed` or `interrupted`."}
      - {name: message, data_type: varchar, description: Why it did not succeed.}
      - {name: started_at, data_type: timestamptz, description: When it started.}
      - {name: finished_at, data_type: timestamptz, description: When it ended.}
      - {name: source, data_type: varchar, description: "The file, folder, glob or URL that it read."}
      - {name: frequency, data_type: varchar, description: The data's frequency.}
      - {name: horizon, data_type: bigint, description: How many periods it forecast.}
      - {name: series, data_type: bigint, description: How many series it read.}
      - {name: observations, data_type: bigint, description: How many values it read.}
      - {name: origins, data_type: bigint, description: How many cutoffs it backtested at.}
      - {name: shards, data_type: bigint, description: How many shards it forecast in.}
      - {name: settings, data_type: varchar, description: "Its settings, as JSON."}
      - {name: fingerprint, data_type: varchar, description: "A hash of the data, the forecast settings and the code."}
      - {name: version, data_type: varchar, description: The version of truecast.}
      - {name: format_version, data_type: bigint, description: The version of the stored format.}
      - {name: is_replay, data_type: boolean, description: "Whether it ran on the data up to a past date, which is `as_of` in its settings."}

  - name: quality_checks
    description: One row per run and check of its input.
    columns:
      - *run_id
      - {name: checked_at, data_type: timestamptz, description: When the check ran.}
      - {name: check_name, data_type: varchar, description: The check.}
      - {name: passed, data_type: boolean, description: Whether the data passed. Null if the check did not run.}
      - {name: blocking, data_type: boolean, description: Whether a failure stops the run.}
      - {name: failures, data_type: bigint, description: How many series or rows broke the expectation.}
      - *message
      - {name: expectation, data_type: varchar, description: "The Great Expectations type and arguments, as JSON."}
      - *examples

  - name: alerts
    description: One row per run and alert, sent or not.
    columns:
      - *run_id
      - {name: raised_at, data_type: timestamptz, description: When it was raised.}
      - {name: recorded_at, data_type: timestamptz, description: "When this row was written, which is later for a retry."}
      - {name: name, data_type: varchar, description: "A check's name, `drift` or `run_failed`."}
      - {name: severity, data_type: varchar, description: "`error` if the run stopped, or else `warning`."}
      - *message
      - *examples
      - {name: fingerprint, data_type: varchar, description: The same for as long as the problem is.}
      - {name: status, data_type: varchar, description: "`sent`, `unchanged` since it was sent, `failed`, `no_address`, or `replay` (never sent)."}
      - {name: is_retry, data_type: boolean, description: Whether this is an earlier run's alert whose delivery had failed.}
      - {name: delivered_to, data_type: "varchar[]", description: Labels of the addresses that know of it.}
      - {name: delivery_error, data_type: varchar, description: Why delivery failed.}

  - name: overrides
    description: One row per run and forecast that its overrides changed.
    columns:
      - *run_id
      - {name: unique_id, data_type: varchar, description: "{{ doc('unique_id') }}"}
      - {name: ds, data_type: results.calendar_time, description: "{{ doc('ds') }}"}
      - {name: step, data_type: integer, description: How many periods after the run's last date that is.}
      - {name: naive, data_type: double, description: The seasonal naive forecast.}
      - {name: forecast, data_type: double, description: The published mean.}
      - {name: final, data_type: double, description: "{{ doc('final') }}"}
      - {name: reason, data_type: varchar, description: "{{ doc('reason') }}"}
      - {name: author, data_type: varchar, description: "{{ doc('author') }}"}
      - {name: groups, data_type: "map(varchar, varchar)", description: "The totals that the series is part of: each one's `name`, by `total_by`."}
