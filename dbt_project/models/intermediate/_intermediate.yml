models:
  - name: backtest_cells
    description: >
      Every backtest, summed in one pass to the finest grain that any calibration mart needs.

  - name: confidence_cells
    description: How often the actual landed within tolerance, summed by the confidence that was stated.

  - name: sampled_backtests
    description: The backtests of the series that models are compared on, with each one's scale.

  - name: pit_shares
    description: The share of actuals under each quantile and inside the 80% interval, ties broken at random.

  - name: compared_rows
    description: The backtests that models are compared on, beside seasonal naive's and the published forecast's losses.

  - name: compared_windows
    description: The compared rows, summed for each model, series and cutoff.

  - name: live_readings
    description: Past published forecasts against the actuals that have since arrived, with each run's promise.

  - name: unit_factors
    description: What a past run's forecasts of a series must be multiplied by, where its unit has changed since.
