channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - accelerate==1.16.0
      - anaforatools==1.2.0
      - defusedxml==0.7.1
      - pandas==3.1.2
      - protobuf==6.33.6
      - pyarrow==27.0.0
      - pydantic==2.14.4
      - sentencepiece==0.2.3
      - sentencex==1.0.32
      - torch==2.13.0
      - transformers==5.27.1
