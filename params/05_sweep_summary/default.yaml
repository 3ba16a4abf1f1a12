# The values in the notebook's parameters cell, which explains each. Read only with -f default.
sweep: null
subject: null
metrics: null
methods: null
where: {}
ablations: false
lower_is_better: []
