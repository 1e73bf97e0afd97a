"""Zero-shot prompting: strategies, the runner and its journal, and the reading of replies."""
