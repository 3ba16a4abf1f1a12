# If KSC's k does not follow the classes, what does it follow? The same folksonomy, with ever larger samples of nodes.
notebook: 02_social_tagging
base: default
grid:
  sample_share: [0.05, 0.15, 0.3]
  n_samples: [6]
  n_ladders: [2]
  n_graphs: [0]
