# From the root of the checkout: conda env create --file environment.yml && conda activate fewlabel
name: fewlabel
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - --requirement requirements.lock
      - --editable .
