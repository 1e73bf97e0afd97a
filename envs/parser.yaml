# For the candidate rule `dependency`. Add the model of any other language.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - spacy-model-en_core_web_sm=3.8.0
  - pip:
      - click==8.5.1  # conda-forge's spaCy imports it, but does not bring it.
      - defusedxml==0.7.1
      - openpyxl==3.1.5
      - pandas==3.1.2
      - pyarrow==27.0.0
      - pydantic==2.14.4
      - PyYAML==6.0.5
      - sentencex==1.0.32
