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

enforce:
  methods: []
