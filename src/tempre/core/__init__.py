"""The vocabulary: documents, relations, sentences, tables, and the names of systems."""
