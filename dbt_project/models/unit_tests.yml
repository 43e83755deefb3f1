# The rules that are easy to get wrong, on a handful of rows. Only the test suite runs these.
unit_tests:
  - name: models_are_compared_where_every_fast_one_forecast
    model: compared_rows
    given:
      - input: ref('candidates')
        format: csv
        rows: |
          model,interval_method,is_published,reach
          ensemble,conformal,true,all
          seasonal_naive,conformal,false,sample
          auto_arima,conformal,false,few
      - input: ref('sampled_backtests')
        format: csv
        rows: |
          model,interval_method,unique_id,cutoff,ds
          ensemble,conformal,everyone,2024-01-01,2024-02-01
          ensemble,conformal,fast_only,2024-01-01,2024-02-01
          ensemble,conformal,no_baseline,2024-01-01,2024-02-01
          seasonal_naive,conformal,everyone,2024-01-01,2024-02-01
          seasonal_naive,conformal,fast_only,2024-01-01,2024-02-01
          auto_arima,conformal,everyone,2024-01-01,2024-02-01
    expect:
      format: csv
      rows: |
        model,unique_id
        ensemble,everyone
        ensemble,fast_only
        seasonal_naive,everyone
        seasonal_naive,fast_only
        auto_arima,everyone

  - name: a_model_is_ranked_only_where_it_has_every_row_and_most_are_its_own
    model: leaderboard
    given:
      - input: ref('candidates')
        format: csv
        rows: |
          model,interval_method
          fast,conformal
          slow,conformal
          frail,conformal
      - input: ref('fallbacks')
        format: csv
        rows: |
          model,unique_id,cutoff
          frail,short,2024-01-01
          fast,flat,2024-01-01
      - input: ref('compared_windows')
        format: csv
        rows: |
          model,interval_method,unique_id,cutoff,tier,scale,scored,loss,baseline_loss
          fast,conformal,short,2024-01-01,tier_1,2,1,4,8
          fast,conformal,long,2024-01-01,tier_3,1,1,4,4
          fast,conformal,flat,2024-01-01,tier_3,,1,9,9
          slow,conformal,short,2024-01-01,tier_1,2,1,2,8
          frail,conformal,short,2024-01-01,tier_1,2,1,2,8
    expect:
      format: csv
      rows: |
        model,tier,rank,crps,skill,series,unscaled_series
        fast,all,1,3,0.25,3,1
        slow,all,,1,0.75,1,0
        slow,tier_1,1,1,0.75,1,0
        fast,tier_1,2,2,0.5,1,0
        fast,tier_3,1,4,0,2,1
        frail,all,,1,0.75,1,0
        frail,tier_1,,1,0.75,1,0

  - name: a_fault_is_sure_and_large
    model: calibration
    given:
      - input: ref('candidates')
        format: csv
        rows: |
          model,interval_method
          m,conformal
      - input: ref('reliability')
        format: csv
        rows: |
          model,interval_method,tier,level,coverage
          m,conformal,tight,80,0.5
          m,conformal,tied,80,0.79
      - input: ref('pit_shares')
        format: csv
        rows: |
          model,interval_method,tier,scored,label,nominal,share,effective_rows
          m,conformal,slight,1000000,q50,0.5,0.52,1000000
          m,conformal,slight,1000000,inside_80,0.8,0.78,1000000
          m,conformal,shifted,1000,q50,0.5,0.8,1000
          m,conformal,shifted,1000,inside_80,0.8,0.65,1000
          m,conformal,tight,1000,q50,0.5,0.56,1000
          m,conformal,tight,1000,inside_80,0.8,0.5,1000
          m,conformal,tied,1000,q50,0.5,0.5,1000
          m,conformal,tied,1000,inside_80,0.8,0.7,1000
          m,conformal,thin,5,q50,0.5,0.6,5
          m,conformal,thin,5,inside_80,0.8,0.6,5
          m,conformal,swinging,5000,q50,0.5,0.65,25
          m,conformal,swinging,5000,inside_80,0.8,0.8,500
    expect:
      format: csv
      rows: |
        tier,verdict
        slight,calibrated
        shifted,biased
        tight,too narrow
        tied,inconclusive
        thin,inconclusive
        swinging,inconclusive

  - name: a_best_quantity_is_whole_for_counts_and_keeps_its_sign
    model: best_quantities
    given:
      - input: ref('runs')
        rows: [{status: succeeded, settings: '{"overage_cost": 999, "underage_cost": 1}'}]
      - input: ref('series')
        format: csv
        rows: |
          unique_id,is_count
          sales,false
          units,true
      - input: ref('forecasts')
        format: csv
        rows: |
          unique_id,q025,q05
          sales,1,5
          units,20,21
    expect:
      format: csv
      rows: |
        unique_id,quantity
        sales,0
        units,15

  - name: only_the_newest_errors_drift_and_only_for_the_worse
    model: drift
    given:
      - input: ref('live_readings')
        format: csv
        rows: |
          tier,cutoff,measure,step,series_group,scored,numerator,denominator,promised,swing,noise
          recovered,2024-01-01,capped_mase,1,0,900,2700,900,1,0.1,1
          recovered,2024-02-01,capped_mase,1,0,900,1080,900,1,0.1,1
          worse,2024-02-01,capped_mase,1,0,900,1800,900,1,0.1,1
          better,2024-02-01,capped_mase,1,0,900,90,900,1,0.1,1
          lonely,2024-02-01,capped_mase,1,0,1,2,1,1,0.1,1
          slight,2024-02-01,symmetric_bias,1,0,1000000,-31000,1000000,-0.037,0.001,0.2
          shifted,2024-02-01,symmetric_bias,1,0,1000000,-70000,1000000,-0.037,0.001,0.2
          unpromised,2024-02-01,capped_mase,1,0,900,1800,900,,,
    expect:
      format: csv
      rows: |
        tier,is_drifting
        recovered,false
        worse,true
        better,false
        lonely,false
        slight,false
        shifted,true
