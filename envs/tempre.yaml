channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - git
  - pip
  - pip:
      - defusedxml==0.7.1
      - huggingface_hub==2.8.0
      - Jinja2==3.1.6
      - matplotlib==3.11.2
      - pandas==3.1.2
      - pyarrow==27.0.0
      - pydantic==2.14.4
      - PyYAML==6.0.5
