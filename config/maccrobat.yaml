# The 43 test cases of MACCROBAT, with a small language model and a trained classifier. It runs on a CPU.
# Without a `path` to a copy, the corpus is downloaded.
datasets:
  maccrobat:
    format: maccrobat
    split: test
    restricted: false

models:
  smollm2-135m:
    backend: transformers
    id: HuggingFaceTB/SmolLM2-135M-Instruct
    dtype: float32

prompts:
  # Its options are shared by all pairs of a note, so a CPU answers the 13,680 pairs in minutes.
  # With a GPU, add the paper's prompts: `batchqa: {strategy: batchqa}` and `cot: {strategy: cot}`.
  choice:
    strategy: choice
    answers: score
    order: fixed
    template: config/prompts/short-choice.jinja
    questions:
      which: "First event: {{ first }}. Second event: {{ second }}."
      before: The first event started and ended earlier than the second.
      after: The first event started and ended later than the second.
      includes: The second event started and ended during the first.
      is_included: The first event started and ended during the second.
      simultaneous: The two events happened at the same time.

supervised:
  minilm:
    id: sentence-transformers/all-MiniLM-L6-v2
    kind: relation
    rate: 1e-4
    epochs: 5
    seeds: 2

enforce:
  weights: [answers, probabilities]
  time_limit: 10
  seeds: 1
