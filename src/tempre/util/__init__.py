"""Files, digests and validation. Nothing here knows of time or of notes."""
