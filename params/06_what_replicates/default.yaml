# The values in the notebook's parameters cell, which explains each. Read only with -f default.
sweeps: ""
seed: 0
