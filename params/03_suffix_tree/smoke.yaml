# A quick run, of about 20 seconds. Too small for its verdicts to mean much.
max_lists: 3
max_results: 100
min_results: [2]
