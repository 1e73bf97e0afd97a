"""The error browser. Its pages hold notes, so they lie outside the report."""
