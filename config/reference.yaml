# Our own systems on MACCROBAT's 43 test cases, from their stored predictions. It needs no model.
# Add yours under `models` or `supervised`. Without a `path` to a copy, the corpus is downloaded.
datasets:
  maccrobat: {format: maccrobat, split: test, restricted: false, predictions: "builtin:reference"}

enforce:
  methods: []

report:
  names:
    maccrobat: MACCROBAT
    roberta-from-maccrobat: RoBERTa-base
    minilm: MiniLM
    smollm2-lora: SmolLM2-135M with LoRA
    smollm2: SmolLM2-135M
    smollm2-360m: SmolLM2-360M
