"""`tempre timeline`: from notes to relations that can all be true."""
