-- What has the largest series done, and what comes next?
with largest as (select unique_id from series order by volume desc limit 1)

select ds, y from observations semi join largest using (unique_id)
union all by name
select ds, q10, q50, q90 from forecasts semi join largest using (unique_id)
order by ds;
