channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - defusedxml==0.7.1
      - Jinja2==3.1.6
      - numpy==2.4.6
      - openai==3.76.1
      - pydantic==2.14.4
      - PyYAML==6.0.5
