# The corpus of Dligach et al. (2022), in place of E3C:
#   tempre run --configfile config/dligach2022.yaml config/thyme.yaml --profile slurm
# Put THYME's annotations and texts into resources/thyme, which git ignores.
datasets:
  e3c-en: false
  thyme:
    format: anafora
    path: resources/thyme
    note_type: clinic
    split: test
    # For bert-ts: further notes with their mentions. Without any, add `supervised: {bert-ts: false}`.
    unlabelled: resources/thyme-unlabelled.jsonl
