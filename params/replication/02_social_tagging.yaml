# Paper 2 on each independent folksonomy. lastfm holds the same rows as hetrec-lastfm, so it is not one of them.
notebook: 02_social_tagging
base: default
grid:
  # The design was settled on these two.
  - corpus: [hetrec-lastfm, hetrec-movielens]
    n_samples: [16]
    n_ladders: [16]
    n_graphs: [0]
  # These three were run afterwards, to confirm it. They have no users, so they test the pages view.
  - corpus: [delicious, blogcatalog, flickr]
    max_pages: [5000]
    n_samples: [12]
    n_ladders: [12]
    n_graphs: [0]
