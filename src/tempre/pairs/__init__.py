"""Which pairs of mentions are asked."""
