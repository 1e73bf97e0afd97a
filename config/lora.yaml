# A small language model as it is, and fine-tuned on 32 of MACCROBAT's notes: 16 of train and 16 of dev.
# It runs on a CPU, and needs the extra `lora`. Without a `path` to a copy, the corpus is downloaded.
datasets:
  maccrobat: {format: maccrobat, split: test, restricted: false, max_train_documents: 16}

models:
  smollm2: {id: HuggingFaceTB/SmolLM2-135M-Instruct, dtype: float32}

prompts:
  compact: {strategy: compact, order: fixed}

supervised:
  smollm2-lora:
    id: HuggingFaceTB/SmolLM2-135M-Instruct
    kind: lora
    prompt: compact
    # It trains faster without the tokens of a chat, and with only the upper layers.
    chat_template: "{{ messages[0].content }}\n:"
    layers: 16
    chunk_size: 256
    rate: 1e-3
    epochs: 1

enforce:
  methods: []
