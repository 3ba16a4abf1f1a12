# A quick run, of 10 to 20 seconds. Too small for its verdicts to mean much.
max_lists: 3
max_results: 100
min_results: [2]
