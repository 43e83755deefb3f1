-- Are past published forecasts doing as well as their backtests promised?
select ds, mase, promised_mase, coverage_80, promised_coverage_80, bias
from live_accuracy_by_date
where tier = 'all'
order by ds;
