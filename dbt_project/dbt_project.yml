name: truecast
profile: truecast

flags:
  send_anonymous_usage_stats: false

models:
  truecast:
    +materialized: table
    staging: # one published table for each source
      +contract: {enforced: true}
    intermediate:
      +database: scratch
    marts:
      +contract: {enforced: true}

vars:
  # The engine reads its quantiles' columns and levels from here.
  quantiles:
    q025: 0.025
    q05: 0.05
    q10: 0.1
    q20: 0.2
    q30: 0.3
    q40: 0.4
    q50: 0.5
    q60: 0.6
    q70: 0.7
    q80: 0.8
    q90: 0.9
    q95: 0.95
    q975: 0.975
