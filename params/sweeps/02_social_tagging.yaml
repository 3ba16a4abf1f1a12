# Does KSC's k follow the number of classes? The same folksonomy with 2, 4, 7 and all 10 of its genres.
notebook: 02_social_tagging
base: default
grid:
  classes:
    - [electronic, pop]
    - [electronic, pop, metal, punk]
    - [electronic, pop, metal, punk, folk, hip-hop, jazz]
    - null
  n_samples: [6]
  kmeans_seeds: [1]
  n_graphs: [1]
