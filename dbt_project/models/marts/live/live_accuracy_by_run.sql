{{ live_accuracy_by(['cutoff', 'run_id']) }}
