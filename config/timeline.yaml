# A tagger and a classifier for `tempre timeline`, trained and scored on MACCROBAT. It runs on a CPU.
# Without a `path` to a copy, the corpus is downloaded.
# In a prototype, DistilBERT reached span F1 0.692 on dev, and MiniLM 0.659. No biomedical encoder
# has been tried.
datasets:
  maccrobat:
    format: maccrobat
    split: test
    restricted: false

supervised:
  tagger:
    id: distilbert/distilbert-base-uncased
    kind: tagger
    seeds: 2
  minilm:
    id: sentence-transformers/all-MiniLM-L6-v2
    kind: relation
    rate: 1e-4
    epochs: 5

enforce:
  methods: [timeline]
  weights: [probabilities]
  time_limit: 10
  seeds: 1
