# The paper's corpus and both of its pair sets, in place of E3C:
#   tempre plan --configfile config/kougia2024.yaml config/i2b2.yaml
# Unpack both archives of i2b2 2012 into resources/i2b2, which git ignores.
datasets:
  e3c-en: false
  i2b2:
    format: i2b2
    path: resources/i2b2
    split: test
    pairs: [gold, candidates]
    candidate_rules: [anchors, consecutive, dependency, adjacent, head]

models:
  gpt-3.5: false  # These notes go to no API unless your agreement and `allow_hosts` permit it.
