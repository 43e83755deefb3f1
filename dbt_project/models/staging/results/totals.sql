select * from ({{ with_calendar_periods(source('results', 'totals')) }})
order by total_by, name, last_step, first_step
