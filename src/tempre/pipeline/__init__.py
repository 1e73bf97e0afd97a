"""The Python behind the Snakefile and its scripts, which only connect the parts."""
