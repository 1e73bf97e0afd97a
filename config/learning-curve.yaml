# How many of MACCROBAT's labelled notes a classifier needs, beside a zero-shot language model.
# It runs on a CPU. Without a `path` to a copy, the corpus is downloaded.
datasets:
  maccrobat: {format: maccrobat, split: test, restricted: false}

models:
  smollm2: {id: HuggingFaceTB/SmolLM2-135M-Instruct, dtype: float32}

prompts:
  compact: {strategy: compact, order: fixed}

supervised:
  minilm:
    id: sentence-transformers/all-MiniLM-L6-v2
    kind: relation
    rate: 1e-4
    epochs: 5
    learning_curve: [2, 8, 32]

enforce:
  methods: []
