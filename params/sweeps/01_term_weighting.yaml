# A teaching grid: how much does FCC owe to CLUTO's IDF, and does that change with the number of pages?
notebook: 01_term_weighting
base: default
grid:
  - column_model: [none, idf]
    max_pages: [200, 400, 773]
    dimensions: [[100, 500]]
    top_n: [[1]]
    repeats: [6]
