# The 15 rows of Table 2 in Dligach et al. (2022). They run on E3C; thyme.yaml puts the paper's
# corpus in its place. The paper gives each row's chunk size, but not its grid: these are ours.
datasets:
  e3c-en:
    format: e3c
    split: test
    unlabelled: builtin:demo  # Twelve notes, as a placeholder. Self-training needs thousands to matter.

supervised:
  bert-t: &pairwise
    id: google-bert/bert-base-uncased
    kind: pairwise
    chunk_size: 60
    rate: [2e-5, 5e-5]
    decay: [0.01, 0.1]
    epochs: [1, 2, 3]
    seeds: 3
    keep_trials: false  # The models of all 84 trials would take about 230 GB.
    paper_row: 1
  bert-ts: {<<: *pairwise, self_training: 0.9, paper_row: 2}
  biobert: {<<: *pairwise, id: dmis-lab/biobert-v1.1, paper_row: 3}

  bert-softmax: &bert
    id: google-bert/bert-base-uncased
    kind: softmax
    chunk_size: 50
    rate: [2e-5, 5e-5, 1e-4]
    decay: [0.01, 0.1]
    epochs: [3, 5, 7, 10]
    seeds: 3
    keep_trials: false
    paper_row: 4
  bert-similarity: {<<: *bert, kind: similarity, paper_row: 5}

  bart-relations: &bart
    id: facebook/bart-base
    representation: relations
    chunk_size: 50
    rate: [2e-5, 5e-5, 1e-4]
    decay: [0.01, 0.1]
    epochs: [3, 5, 7, 10]
    beams: [1, 3]
    seeds: 3
    keep_trials: false
    paper_row: 6
  bart-containers: {<<: *bart, representation: containers, chunk_size: 75, paper_row: 7}
  bart-1-container: {<<: *bart, representation: 1-container, chunk_size: 175, paper_row: 8}

  t5-relations: &t5
    <<: *bart
    id: google-t5/t5-base
    rate: [1e-4, 3e-4, 1e-3]
    paper_row: 9
  t5-containers: {<<: *t5, representation: containers, chunk_size: 75, paper_row: 10}
  t5-1-container-75: {<<: *t5, representation: 1-container, chunk_size: 75, paper_row: 11}
  t5-1-container-175: {<<: *t5, representation: 1-container, chunk_size: 175, paper_row: 12}

  scifive-relations: &scifive
    <<: *t5
    id: razent/SciFive-base-Pubmed_PMC
    paper_row: 13
  scifive-containers: {<<: *scifive, representation: containers, chunk_size: 75, paper_row: 14}
  scifive-1-container: {<<: *scifive, representation: 1-container, chunk_size: 175, paper_row: 15}

enforce:
  methods: []
