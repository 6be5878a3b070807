# The pins are those of requirements.txt, which Snakemake could not find from its copy of this file.
name: topicweft
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - ahocorasick-rs==1.0.3
      - chardet==7.7.0
      - jinja2==3.1.6
      - llvmlite==0.50.0
      - loky==3.7.0
      - matplotlib==3.11.2
      - mwparserfromhell==0.7.2
      - mwxml==0.3.8
      - networkx==3.6.1
      - numba==0.68.1
      - numpy==2.4.6
      - openpyxl==3.1.5
      - pandas==3.1.2
      - platformdirs==4.16.0
      - pooch==1.9.0
      - pyarrow==27.0.0
      - pydantic==2.14.4
      - pygraphviz==2.0.4
      - pyyaml==6.0.5
      - regex==2026.12.23
      - requests==2.34.2
      - rich==15.0.0
      - scikit-learn==1.9.1
      - scipy==1.17.1
      - sentencex==1.0.32
      - snakemake==9.27.2
      - stopwordsiso==0.7.1
      - threadpoolctl==3.8.0
      - typer==0.29.5
