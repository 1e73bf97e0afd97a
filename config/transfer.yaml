# Classifiers that learn from MACCROBAT, scored on its test cases and on those of E3C.
# It runs on a CPU. Without a `path` to a copy, each corpus is downloaded.
datasets:
  maccrobat: {format: maccrobat, split: test, restricted: false}
  e3c: {format: e3c, split: test, restricted: false}

supervised:
  roberta-from-maccrobat:
    id: FacebookAI/roberta-base
    kind: relation
    train_on: maccrobat
    rate: 4e-5
    epochs: 6
  minilm-from-maccrobat:
    id: sentence-transformers/all-MiniLM-L6-v2
    kind: relation
    train_on: maccrobat
    rate: 1e-4
    epochs: 5

enforce:
  methods: []
