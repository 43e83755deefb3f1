{{ live_accuracy_by([]) }}
