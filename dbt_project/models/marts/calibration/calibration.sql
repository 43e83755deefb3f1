with gaps as (
    select
        *,
        share - nominal as gap,
        nominal not between {{ wilson('-') }} and {{ wilson('+') }} as is_beyond_chance
    from {{ ref('pit_shares') }}
),

uniformity as (
    select
        model, interval_method, tier, scored,
        avg(abs(gap)) as calibration_error,
        max(abs(gap)) as ks_statistic,
        arg_max(effective_rows, (abs(gap), nominal)) as effective_rows
    from gaps
    where label != 'inside_80'
    group by all
),

-- A fault must be beyond chance and large enough to matter: any gap is sure in a million rows.
faults as (
    select
        model, interval_method, tier,
        max(abs(gap)) filter (label = 'q50' and is_beyond_chance and abs(gap) > 0.05) as off_centre,
        max(gap) filter (label = 'inside_80' and is_beyond_chance and abs(gap) > 0.03) as excess,
        max(effective_rows) filter (label = 'inside_80') as evidence
    from gaps
    group by all
)

select
    model, interval_method, tier,
    case
        -- An interval's gap is shared by its two ends.
        when off_centre > coalesce(abs(excess) / 2, 0) then 'biased'
        -- Actuals that tie with its ends can make up an interval's coverage.
        when excess < 0 and coverage >= 0.77 then 'inconclusive'
        when excess < 0 then 'too narrow'
        when excess > 0 then 'too wide'
        when evidence < 20 or ks_statistic > 0.1 then 'inconclusive'
        else 'calibrated'
    end as verdict,
    calibration_error,
    ks_statistic,
    {{ kolmogorov_tail('ks_statistic * sqrt(effective_rows)') }} as ks_pvalue,
    scored,
    effective_rows,
    is_published
from uniformity
join faults using (model, interval_method, tier)
left join (select model, interval_method, tier, coverage from {{ ref('reliability') }} where level = 80)
    using (model, interval_method, tier)
join {{ ref('candidates') }} using (model, interval_method)
order by is_published desc, model, interval_method, tier
