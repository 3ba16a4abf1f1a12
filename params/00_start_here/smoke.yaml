# A quick run, of about 20 seconds.
every: 10
