# The comparison of prompts in docs/results.md, on the ten shortest of E3C's English test cases.
datasets:
  e3c-en:
    format: e3c
    split: test
    restricted: false
    documents: [EN101114, EN101318, EN101783, EN104179, EN104263,
                EN105094, EN105551, EN106841, EN107423, EN107559]

models:
  smollm2-1.7b: {id: HuggingFaceTB/SmolLM2-1.7B-Instruct, dtype: float32, token_budget: 4096}

prompts:
  batchqa: &batchqa {strategy: batchqa, answers: score}
  batchqa-marked: {<<: *batchqa, mentions: marked}
  batchqa-instructed: {<<: *batchqa, instructions: [uniqueness, transitivity]}
  batchqa-examples: {<<: *batchqa, examples: 5}
  cot: {strategy: cot, answers: score}
  choice: {strategy: choice, answers: score, symmetry: true}

enforce:
  methods: []
