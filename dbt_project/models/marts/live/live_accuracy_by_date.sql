{{ live_accuracy_by(['ds']) }}
