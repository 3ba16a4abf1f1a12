# Runs every cell in seconds. Too small for its verdicts to mean much.
max_pages: 150
top_n: [1, 4]
dimensions: [50, 200]
trials: 2
repeats: 2
