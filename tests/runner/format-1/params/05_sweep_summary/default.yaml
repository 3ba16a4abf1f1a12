sweep: null
metrics: null
methods: null
