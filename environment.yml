# From the project's folder: conda env create -f environment.yml, then conda activate webclust.
# Conda supplies Python. The dependencies come from pyproject.toml, at the versions in constraints.txt.
name: webclust
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[dev]
