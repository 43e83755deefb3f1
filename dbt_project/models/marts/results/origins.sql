select * from {{ ref('banded_origins') }}
