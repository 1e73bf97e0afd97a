# The CONTAINS results in docs/results.md: small models, trained on E3C's English training cases.
datasets:
  e3c-en:
    format: e3c
    language: English
    split: test
    restricted: false

supervised:
  t5-relations: &t5
    id: google-t5/t5-small
    representation: relations
    chunk_size: 50
    epochs: 10
    precision: bfloat16
    paper_row: 9
  t5-containers: {<<: *t5, representation: containers, chunk_size: 75, paper_row: 10}
  t5-1-container: {<<: *t5, representation: 1-container, chunk_size: 75, epochs: 5, paper_row: 11}

  minilm-softmax: &minilm
    id: sentence-transformers/all-MiniLM-L6-v2
    kind: softmax
    chunk_size: 50
    rate: 2e-4
    epochs: 5
    precision: bfloat16
    paper_row: 4
  minilm-similarity: {<<: *minilm, kind: similarity, paper_row: 5}
  minilm-pairwise: {<<: *minilm, kind: pairwise, chunk_size: 60, rate: 1e-4, epochs: 1, paper_row: 1}
  minilm-pointer:
    id: sentence-transformers/all-MiniLM-L6-v2
    kind: pointer
    epochs: [5, 10, 15]
    threshold: [0.05, 0.1, 0.15, 0.2, 0.3, 0.5]
    precision: bfloat16
    seeds: 3

  # The five systems that stay below the baseline as set above, with thresholds to choose from on dev.
  t5-containers-tuned:
    id: google-t5/t5-small
    representation: containers
    chunk_size: 50
    epochs: 10
    beams: 2
    threshold: [0.05, 0.1, 0.2, 0.3, 0.5]
    paper_row: 10
  t5-1-container-tuned:
    id: google-t5/t5-small
    representation: 1-container
    chunk_size: 50
    epochs: 5
    beams: 2
    negatives: 0.5
    threshold: [0.1, 0.2, 0.3, 0.5, 0.7]
    paper_row: 11
  minilm-softmax-tuned: &tuned
    <<: *minilm
    threshold: [0.02, 0.05, 0.1, 0.2, 0.5]
    precision: float32
  minilm-similarity-tuned: {<<: *tuned, kind: similarity, paper_row: 5}
  minilm-pairwise-tuned:
    id: sentence-transformers/all-MiniLM-L6-v2
    kind: pairwise
    chunk_size: 25
    rate: 1e-4
    epochs: 3
    negatives: 4
    threshold: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]
    paper_row: 1

enforce:
  methods: []
