# vLLM pins its own torch and transformers, so it cannot share tempre's environment.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - defusedxml==0.7.1
      - openai==3.76.1
      - pydantic==2.14.4
      - vllm==0.35.0
