-- Which interval method gives the published model the narrowest intervals that hold?
select interval_method, level, coverage, scaled_width, scored
from reliability
where model = (select model from candidates where is_published)
    and tier = 'all' and level in (80, 95)
order by level, scaled_width;
