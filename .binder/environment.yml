# Binder supplies Python from here. postBuild installs the rest, at the versions in constraints.txt.
name: webclust
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
