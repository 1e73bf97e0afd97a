# How many of MACCROBAT's labelled notes a classifier needs, beside a language model as it is and fine-tuned.
# It runs on a CPU, and needs the extra `lora`. Without a `path` to a copy, the corpus is downloaded.
datasets:
  maccrobat: {format: maccrobat, split: test, restricted: false}

models:
  smollm2: {id: HuggingFaceTB/SmolLM2-135M-Instruct, dtype: bfloat16}

prompts:
  compact: {strategy: compact, order: fixed}

supervised:
  minilm:
    id: sentence-transformers/all-MiniLM-L6-v2
    kind: relation
    rate: 1e-4
    epochs: 5
    precision: bfloat16
    seeds: 2
    learning_curve: [2, 8, 32]
  smollm2-lora:
    id: HuggingFaceTB/SmolLM2-135M-Instruct
    kind: lora
    prompt: compact
    # Without the tokens of a chat, and with only the upper layers, one core trains it in half an hour.
    chat_template: "{{ messages[0].content }}\n:"
    layers: 16
    chunk_size: 256
    rate: 1e-3
    epochs: 1
    precision: bfloat16

enforce:
  methods: [ilp]
  weights: [probabilities]
  time_limit: 10
  seeds: 1
