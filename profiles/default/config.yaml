# The records in results/ decide what runs again. Reinstalling tempre gives its scripts new times,
# which should not send every model's job to the queue again.
rerun-triggers: [mtime, params, input]

# A killed run goes on when it is started again. tempre holds a lock that ends with its process,
# in place of Snakemake's, which outlives it.
rerun-incomplete: true
nolock: true

# One model's failure stops no other.
keep-going: true
