# The largest language model that has answered all 13,680 pairs of MACCROBAT's 43 test cases here.
# It runs on a CPU. Without a `path` to a copy, the corpus is downloaded.
datasets:
  maccrobat: {format: maccrobat, split: test, restricted: false}

models:
  smollm2-360m: {id: HuggingFaceTB/SmolLM2-360M-Instruct, dtype: float32}

prompts:
  two-way: {strategy: two-way, symmetry: true}

enforce:
  methods: []
