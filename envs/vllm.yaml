# Written by environments.py.
channels:
- conda-forge
dependencies:
- python=3.11
- pip
- pip:
  - anaforatools==1.2.0
  - defusedxml==0.7.1
  - dkpro-cassis==0.12.0
  - httpx2==2.18.2
  - huggingface_hub==2.8.0
  - Jinja2==3.1.6
  - joblib==1.6.0
  - networkx==3.6.1
  - openai==3.76.1
  - openpyxl==3.1.5
  - pandas==3.1.2
  - psutil==7.2.2
  - pyarrow==27.0.0
  - pydantic==2.14.4
  - PyYAML==6.0.5
  - scipy==1.17.1
  - sentencex==1.0.32
  - tokenizers==0.23.3
  - vllm==0.35.0
