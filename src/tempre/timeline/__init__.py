"""`tempre timeline`: from notes with marked mentions to relations that can all be true."""
