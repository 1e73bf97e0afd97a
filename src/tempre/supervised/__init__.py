"""The training of models for three tasks: CONTAINS links, relations of pairs, and mentions."""
