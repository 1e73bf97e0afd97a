channels:
  - conda-forge
dependencies:
  - python=3.11
  - git
  - pip
  - pip:
      - defusedxml==0.7.1
      - gurobipy==14.0.0
      - huggingface_hub==2.8.0
      - Jinja2==3.1.6
      - joblib==1.6.0
      - matplotlib==3.11.2
      - networkx==3.6.1
      - ortools==9.15.6755
      - pandas==3.1.2
      - pyarrow==27.0.0
      - pydantic==2.14.4
      - PyYAML==6.0.5
