# A quick run, of 10 to 20 seconds.
every: 10
