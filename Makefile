PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: run test lint docs pins

run: $(INSTALLED)
	$(BIN)/snakemake --cores $(CORES) $(ARGS)

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/snakemake --lint

docs: $(INSTALLED)
	$(BIN)/python docs/config.py

$(INSTALLED): pyproject.toml envs/pins.txt
	@$(PYTHON) -c 'import sys; sys.exit("tempre needs Python 3.11 or newer: make PYTHON=..." if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint envs/pins.txt --editable '.[dev]'
	touch $@

# Records the versions in .venv, without the suffix that names a build of torch.
pins:
	$(BIN)/pip freeze --exclude-editable | sed 's/+.*//' > envs/pins.txt
