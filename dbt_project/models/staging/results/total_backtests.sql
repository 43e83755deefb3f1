{{ with_calendar_periods(source('results', 'total_backtests')) }}
