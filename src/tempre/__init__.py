"""A benchmark for temporal relation extraction from clinical notes.

The public interface is the `tempre` command, the config and the result files. Modules are internal.
"""
