models:
  - name: diagnostics
    description: >
      Tests of the one-step residuals of the latest fit. One row per model named in `diagnose` and
      series. A test is null where it is not valid.
    columns:
      - {name: model, data_type: varchar, description: "{{ doc('model') }}"}
      - {name: unique_id, data_type: varchar, description: "{{ doc('unique_id') }}"}
      - {name: residuals, data_type: integer, description: How many there are. Tests need eight.}
      - {name: ljung_box_df, data_type: integer, description: The lags tested less the model's ARMA coefficients.}
      - {name: residual_mean, data_type: double, description: "Actual less fitted, on the scale of the fit."}
      - {name: residual_sd, data_type: double, description: "Their standard deviation, on the scale of the fit."}
      - {name: skew, data_type: double, description: "Above zero, the large surprises are upward."}
      - {name: excess_kurtosis, data_type: double, description: "Above zero, the tails are heavier than a normal distribution's."}
      - {name: ljung_box, data_type: double, description: The Ljung–Box statistic.}
      - {name: ljung_box_pvalue, data_type: double, description: "The chance of one so large, were there no autocorrelation."}
      - {name: breusch_godfrey, data_type: double, description: "The Breusch–Godfrey statistic, for least-squares fits."}
      - {name: breusch_godfrey_pvalue, data_type: double, description: "The chance of one so large, were there no autocorrelation."}
      - {name: durbin_watson, data_type: double, description: "Near 2 without autocorrelation. For least-squares fits with no lags of the series itself."}
      - {name: acf_1, data_type: double, description: The autocorrelation at lag 1. Other lags are in `estimates`.}
      - {name: is_autocorrelated, data_type: boolean, description: "At 5%, by Breusch–Godfrey where it is valid and else by Ljung–Box."}
