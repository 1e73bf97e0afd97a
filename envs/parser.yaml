# Written by environments.py.
# For the candidate rule `dependency`. Add the model of any other language.
channels:
- conda-forge
dependencies:
- python=3.11
- pip
- spacy-model-en_core_web_sm=3.8.0
- pip:
  - anaforatools==1.2.0
  - click==8.5.1
  - defusedxml==0.7.1
  - dkpro-cassis==0.12.0
  - httpx2==2.18.2
  - huggingface_hub==2.8.0
  - Jinja2==3.1.6
  - joblib==1.6.0
  - networkx==3.6.1
  - numpy==2.4.6
  - openpyxl==3.1.5
  - pandas==3.1.2
  - psutil==7.2.2
  - pyarrow==27.0.0
  - pydantic==2.14.4
  - PyYAML==6.0.5
  - scipy==1.17.1
  - sentencex==1.0.32
  - tokenizers==0.23.3
