channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - accelerate==1.16.0
      - bitsandbytes==0.51.0
      - defusedxml==0.7.1
      - peft==0.22.0
      - protobuf==6.33.6
      - pydantic==2.14.4
      - sentencepiece==0.2.3
      - torch==2.13.0
      - transformers==5.27.1
