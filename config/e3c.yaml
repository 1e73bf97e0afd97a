# The English test cases of E3C. Without a `path` to a copy, the corpus is downloaded.
datasets:
  e3c-en:
    format: e3c
    language: English
    split: test
    restricted: false

models:
  smollm2-135m:
    backend: transformers
    id: HuggingFaceTB/SmolLM2-135M-Instruct
    dtype: bfloat16

prompts:
  batchqa: {strategy: batchqa, answers: generate}
  batchqa-scored: {strategy: batchqa, answers: score}
  cot-scored: {strategy: cot, answers: score}

enforce:
  weights: [answers, probabilities, debiased]
