# The demo. Every key is described in docs/config.md.
datasets:
  demo:
    format: jsonl
    path: builtin:demo
    split: test

models:
  smollm2-360m:
    backend: transformers
    id: HuggingFaceTB/SmolLM2-360M-Instruct
    dtype: float32

prompts:
  batchqa: {strategy: batchqa, answers: generate}
  cot: {strategy: cot, answers: score}
