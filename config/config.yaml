# The demo. Every key is described in docs/config.md.
# SmolLM2-360M and flan-t5-base did no better on the demo's training notes, and took about 3 and 6
# times as long. Larger models would not finish within 10 minutes on 2 cores.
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
