# The comparison of six strategies in docs/results.md, on the two dev cases of MACCROBAT that have
# the fewest pairs. It runs on a CPU. With a GPU, leave out `documents` and the length limits.
datasets:
  maccrobat:
    format: maccrobat
    split: dev
    restricted: false
    documents: ["21067996", "26266396"]

models:
  smollm3-3b:
    id: HuggingFaceTB/SmolLM3-3B
    dtype: float32
    template_options: {enable_thinking: false}

prompts:
  batchqa: {strategy: batchqa, answers: score}
  cot: {strategy: cot, answers: score}
  choice: {strategy: choice, answers: score}
  compact: {strategy: compact}
  graph: {strategy: graph, max_new_tokens: 900}
  axis: {strategy: axis, max_new_tokens: 600}

supervised:
  minilm:
    id: sentence-transformers/all-MiniLM-L6-v2
    kind: relation
    rate: 1e-4
    epochs: 2
    seeds: 1

enforce:
  methods: ilp
  time_limit: 10
  seeds: 1
