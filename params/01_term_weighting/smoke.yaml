# A quick run, of 10 to 20 seconds. Too small for its verdicts to mean much.
max_pages: 200
dimensions: [50, 200]
top_n: [1]
trials: 2
repeats: 4
n_seeds: 1
