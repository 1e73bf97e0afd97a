"""CONTAINS extraction by fine-tuned models, after Dligach et al. (2022)."""
