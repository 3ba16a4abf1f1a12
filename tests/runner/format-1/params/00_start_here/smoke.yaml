# Runs every cell in seconds.
every: 40
