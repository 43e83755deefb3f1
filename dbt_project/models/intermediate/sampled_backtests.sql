{{ config(tags='by_shard') }}

select backtests.* exclude (confidence), scale, squared_scale, is_count
from {{ ref('backtests') }} as backtests
join (from {{ ref('origins') }} where is_sampled) using (unique_id, cutoff)
