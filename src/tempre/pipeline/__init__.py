"""What the Snakefile and its scripts need of Python, so that they only wire."""
