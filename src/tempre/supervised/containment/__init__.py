"""Finding CONTAINS links with fine-tuned models, after Dligach et al. (2022)."""
