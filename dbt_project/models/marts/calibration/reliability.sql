{{ reliability_by([]) }}
