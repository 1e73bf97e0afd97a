"""Local models through transformers. `docs/performance.md` explains the paths."""
