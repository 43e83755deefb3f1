{{ reliability_by(['volume_band']) }}
