# The notebook runs in seconds as it is.
seed: 0
