# Trained classifiers on two corpora of news, whose labels compare start points.
# Give each dataset the `path` of your copy, with the folders train/ and test/.
datasets:
  omnitemp: {format: omnitemp, path: resources/omnitemp, split: test, scheme: start-points}
  matres: {format: omnitemp, path: resources/matres, split: test, scheme: start-points}

supervised:
  roberta:
    id: FacebookAI/roberta-base
    kind: relation
    train_on: [matres, omnitemp]
    rate: 4e-5
    epochs: 5
  minilm-omnitemp:
    id: sentence-transformers/all-MiniLM-L6-v2
    kind: relation
    datasets: omnitemp
    rate: 1e-4
    class_weights: [none, sqrt]
    epochs: [4, 7, 10]
  minilm: &minilm
    id: sentence-transformers/all-MiniLM-L6-v2
    kind: relation
    datasets: matres
    rate: 1e-4
    epochs: 5
  minilm-pair: {<<: *minilm, encoding: pair, epochs: 2}

enforce:
  weights: [answers, probabilities]
  time_limit: 10
  seeds: 1
