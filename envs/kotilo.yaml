# What kotilo needs, as in pyproject.toml, with both cluster plugins.
channels:
  - conda-forge
dependencies:
  - python>=3.11
  - filelock>=3.16
  - imagecodecs>=2024.9.22
  - jinja2>=3.1
  - joblib>=1.4
  - matplotlib-base>=3.10
  - numba>=0.68,<0.69
  - numpy>=2.0
  - pandas>=2.2
  - pillow>=11.0
  - py-opencv >=4.10 headless*
  - pyarrow>=18
  - pydantic>=2.10
  - pygments>=2.18
  - pylatexenc>=2.10
  - python-docx>=1.1
  - pyyaml>=6.0
  - rich>=13.9
  - scikit-learn>=1.6
  - scipy>=1.14
  - statsmodels>=0.14.4
  - tifffile>=2024.9.20
  - xlsxwriter>=3.2
  - pip
  # conda-forge lacks these, or has them too old.
  - pip:
      - chardet>=7.8
      - pyreadstat>=1.3.9
      - pi-heif>=0.21
      - python-calamine>=0.12
      - rdata>=1.1
      - simplejpeg>=1.9
      - snakemake>=9.27,<9.28
      - snakemake-executor-plugin-cluster-generic>=1.0.9
      - snakemake-executor-plugin-slurm>=2.8
