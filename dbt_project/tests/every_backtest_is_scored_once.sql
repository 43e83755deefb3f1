-- A missing or doubled origin would drop or double rows without a word.
select
    (select count(*) from {{ ref('backtests') }}) as backtests,
    (select coalesce(sum(scored), 0) from {{ ref('backtest_cells') }}) as scored
where backtests != scored
