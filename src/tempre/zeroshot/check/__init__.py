"""`tempre check`: trying each model on an invented note, before a run is spent on it."""
