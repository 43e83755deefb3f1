sources:
  - name: results
    description: The Parquet files that this run's shards wrote.
    tables:
      - name: series
      - name: observations
      - name: forecasts
      - name: backtests
      - name: origins
      - name: candidates
      - name: choices
      - name: fallbacks
      - name: estimates
      - name: components
      - name: drivers
      - name: anomalies
      - name: stockouts
      - name: totals
      - name: total_backtests
      - name: reconciliations
      - name: level_backtests
      - name: lead_time_demand
      - name: stock

  - name: record
    description: The append-only Parquet files that outlive every build.
    tables:
      - name: runs
      - name: quality_checks
      - name: alerts
      - name: published
      - name: promised
      - name: rescaled
      - name: overrides
