# The demo. Every key is described in docs/config.md.
datasets:
  demo:
    format: jsonl
    path: builtin:demo
    split: test

models:
  smollm2-135m:
    backend: transformers
    id: HuggingFaceTB/SmolLM2-135M-Instruct
    dtype: float32

prompts:
  batchqa: {strategy: batchqa, answers: generate}
  batchqa-scored: {strategy: batchqa, answers: score}
  cot-scored: {strategy: cot, answers: score}

supervised:
  minilm-pointer:
    id: sentence-transformers/all-MiniLM-L6-v2
    kind: pointer

enforce:
  weights: [answers, probabilities, debiased]
