{{ reliability_by(['demand_class']) }}
