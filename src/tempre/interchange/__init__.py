"""Predictions that were made elsewhere, in the files that people have."""
