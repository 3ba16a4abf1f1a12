# With no sweep given, the notebook summarises a small example of its own.
sweep: null
