"""The libraries that take too long to load for a command or a job that does not use them."""

MODELS_AND_SOLVERS = {"torch", "transformers", "openai", "spacy", "ortools", "gurobipy", "highspy"}
TABLES_AND_FIGURES = {"pandas", "pyarrow", "scipy", "matplotlib"}
