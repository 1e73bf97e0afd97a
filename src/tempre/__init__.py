"""A benchmark for temporal relation extraction from clinical notes.

The public interface is the `tempre` command, the config, the result files, `tempre.enforce.enforce`
with its `Enforced`, and `tempre.errors.TempreError`. Everything else is internal.
"""
