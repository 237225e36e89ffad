"""From a file, generator or DataFrame to a split, typed dataset."""
