{%- set published = "semi join (from %s where is_published) using (model, interval_method)" % ref('candidates') -%}
-- Each series gets a share of the false alarms that a list may hold: half go by volume.
with panel as materialized (
    select
        unique_id, status, volume, is_count, first_ds, last_ds,
        (coalesce({{ ratio('volume', 'sum(volume) over ()') }}, 0) + 1 / count(*) over ()) / 2 as share
    from {{ ref('series') }}
),

latest as (
    select
        max(last_ds) as ds,
        (select max(cutoff) from {{ ref('origins') }} where is_sampled) as cutoff
    from panel
),

-- The new actuals beside what was published for them. A first run has only its last backtest.
outcomes as materialized (
    select unique_id, ds, y, q025, q50, q975
    from {{ previous_forecasts() }}
    join {{ ref('observations') }} using (unique_id, ds)
    where y is not null and ds <= (select ds from latest)
    union all
    select unique_id, ds, y, q025, q50, q975
    from {{ ref('backtests') }}
    {{ published }}
    where cutoff = (select cutoff from latest) and ds = (select ds from latest)
        and not exists (from {{ ref('live_readings') }})
),

misses as (
    select
        unique_id, ds, abs(y - q50) as impact,
        if(y = 0 and q025 > 0, 'stockout', 'outside_interval') as kind,
        {{ tail(distance('y', 'q025', 'q975')) }} * dates as chance,
        'An actual of ' || {{ amount('y') }} || ' lies outside its 95% interval, '
            || {{ amount('q025') }} || ' to ' || {{ amount('q975') }} || '.' as message
    from (select *, count(*) over (partition by unique_id) as dates from outcomes)
    join panel using (unique_id)
    where y not between q025 and q975
),

odd_ends as (
    select
        unique_id, ds, abs(y - expected) as impact,
        if(y = 0, 'stockout', 'outside_interval') as kind,
        coalesce(chance, {{ tail('distance') }}) as chance,
        case
            when y != 0 then 'Its last value is ' || {{ amount('y') }} || ', where about '
                || {{ amount('expected') }} || ' was expected.'
            else 'It has sold nothing for ' || periods || if(periods = 1, ' period', ' periods')
                || ', where about ' || {{ amount('expected') }} || ' each is usual. Is it out of stock?'
        end as message
    from {{ ref('anomalies') }}
    join panel using (unique_id)
    where status = 'active'
),

-- Both runs' means over the dates that both forecast.
revisions as (
    with earlier as (
        select
            unique_id, max(ds) as last_shared, avg(mean) as q50,
            avg(mean - q50 + q10) as low, avg(mean - q50 + q90) as high
        from {{ previous_forecasts() }}
        where ds > (select ds from latest)
        group by all
    ),

    later as (
        select unique_id, avg(mean) as now
        from {{ ref('forecasts') }}
        join earlier using (unique_id)
        where ds > (select ds from latest) and ds <= last_shared
        group by all
    )

    select
        unique_id, null as ds, abs(now - q50) as impact, 'revision' as kind,
        {{ tail(distance('now', 'low', 'high')) }} as chance,
        'Its forecast has moved from ' || {{ amount('q50') }} || ' to ' || {{ amount('now') }}
            || ' a period.' as message
    from earlier
    join later using (unique_id)
    join panel using (unique_id)
    where abs(now - q50) > 0.2 * abs(q50)
),

-- A t-test of the backtests' errors. Their intervals would not show a bias, as they widen with it.
biases as (
    with nearest as ( -- each date once, so that no two windows share an error
        from {{ ref('backtests') }}
        {{ published }}
        semi join (from {{ ref('series_scores') }} where is_published and abs(bias) > 0.2) using (unique_id)
        where {{ is_regular() }}
        qualify cutoff = max(cutoff) over (partition by unique_id, ds)
    ),

    windows as (
        select
            unique_id, avg(mean - y) as error, sum(abs(mean) + abs(y)) as size,
            {{ ratio('sum(mean - y)', 'sum(abs(mean) + abs(y))') }} as relative
        from nearest
        group by unique_id, cutoff
    ),

    tests as (
        select
            unique_id, count(*) as windows, avg(error) as error,
            -- A few errors can agree by chance, and counts vary at least as Poisson ones do.
            abs(avg(relative)) / greatest(stddev(relative), 0.05, is_count::int / sqrt(avg(size)))
                * sqrt(count(*)) as t
        from windows
        join panel using (unique_id)
        group by unique_id, is_count
        having count(*) > 2 and (bool_and(error > 0) or bool_and(error < 0))
    )

    select
        unique_id, null as ds, abs(error) as impact, 'bias' as kind,
        {{ student_tails('t', 'windows - 1') }} as chance,
        'Its forecasts ran ' || if(error < 0, 'low', 'high') || ' in all ' || windows
            || ' backtests, by ' || {{ amount('abs(error)') }} || ' a period.' as message
    from tests
),

suspects as (
    select unique_id, ds, impact, kind, message, chance / share as false_alarms
    from (
        from misses
        union all by name from odd_ends
        union all by name from revisions
        union all by name from biases
    )
    join panel using (unique_id)
    where chance < 0.05 and false_alarms < 3
),

facts as (
    select
        unique_id, max(ds) as ds, avg(lost_sales) as impact, 'stockout' as kind,
        'It is out of stock, and has lost about ' || {{ amount('sum(lost_sales)') }} || ' so far.' as message
    from {{ ref('stockouts') }}
    join panel using (unique_id)
    where ds > last_ds and status = 'active'
    group by unique_id
    union all
    select unique_id, first_ds, volume, 'new', 'It has no history, so its forecast rests on other items.'
    from panel
    where status = 'new'
    union all
    select unique_id, ds, volume, 'stopped', 'It has had no value for ' || periods || ' periods, so it is in no total.'
    from {{ ref('anomalies') }}
    join panel using (unique_id)
    where y is null
),

-- A series comes once, with the gravest finding of each kind.
findings as (
    select *, min(false_alarms) over (partition by unique_id) as fewest
    from (from suspects union all by name from facts)
    qualify row_number() over (partition by unique_id, kind order by ds desc, impact desc, message) = 1
),

reviews as (
    select
        unique_id,
        first(kind order by kind != 'stockout', ds is null, impact desc, kind) as kind,
        string_agg(message, ' ' order by kind != 'stockout', ds is null, impact desc, kind) as message,
        max(impact) as impact,
        max(ds) as ds,
        min(fewest) as false_alarms
    from findings
    group by unique_id
    union all by name
    select 'failed_check' as kind, check_name || ': ' || message as message
    from {{ ref('quality_checks') }}
    semi join {{ current_run() }} using (run_id)
    where not passed
)

select
    row_number() over (order by impact desc nulls last, unique_id, message) as rank,
    unique_id, kind, message, impact, ds, false_alarms
from reviews
order by rank
