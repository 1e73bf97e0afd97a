# Reinstalling tempre must not repeat days of prompting, so code and environments trigger nothing.
# Each rule's `params` hold the settings, versions and digests that should.
rerun-triggers: [mtime, params, input]

# A killed run goes on when it is started again. tempre holds a lock that ends with its process,
# in place of Snakemake's, which outlives it.
rerun-incomplete: true
nolock: true

# One model's failure stops no other.
keep-going: true
