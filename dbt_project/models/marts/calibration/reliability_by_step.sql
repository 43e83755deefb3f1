{{ reliability_by(['step']) }}
