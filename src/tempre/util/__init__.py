"""General helpers for files, hashes and validation, which know nothing of notes or relations."""
