PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
INSTALLED := .venv/installed
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

LOWEST := .venv/lowest
BACKEND_TESTS := adapters batching transformers_backend cuda engines families long_prompts savings thinking
MODEL_TESTS := $(BACKEND_TESTS:%=tests/backends/test_%.py) tests/supervised/test_training.py
GPU_TESTS := $(MODEL_TESTS) $(addprefix tests/supervised/test_,classifiers.py taggers.py training_check.py)
ANY_PYTHON := $(if $(wildcard $(INSTALLED)),$(BIN)/python,$(PYTHON))

.PHONY: run test test-slow test-lowest test-gpu lint docs site pins

run: $(INSTALLED)
	$(BIN)/tempre run --cores $(CORES) $(ARGS)

test: $(INSTALLED)
	$(PYTEST) -m 'not slow' $(ARGS)

test-slow: $(INSTALLED)
	$(PYTEST) -m slow $(ARGS)

# Prompting and training with the oldest torch and transformers that tempre takes.
test-lowest: $(LOWEST)/installed
	$(LOWEST)/bin/python -m pytest --numprocesses 2 $(MODEL_TESTS) $(ARGS)

# It installs nothing and needs no network. Without .venv, it takes the Python that it finds.
test-gpu: export PYTHONPATH := $(CURDIR)/src:$(PYTHONPATH)
test-gpu: export HF_HUB_OFFLINE := 1
test-gpu:
	$(ANY_PYTHON) -m pytest --numprocesses auto --maxprocesses 12 -m 'not slow' $(GPU_TESTS) $(ARGS)
	$(ANY_PYTHON) benchmarks/gpu.py

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/snakemake --lint

docs: $(INSTALLED)
	$(BIN)/python docs/config.py
	$(BIN)/python docs/command_reference.py

site: $(INSTALLED)
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env docs site

$(INSTALLED): pyproject.toml envs/pins.txt
	@$(PYTHON) -c 'import sys; sys.exit("tempre needs Python 3.11 or newer: make PYTHON=..." if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint envs/pins.txt --editable '.[dev]'
	touch $@

# conda-forge has a build of torch without the gigabytes of CUDA. All else is as pinned.
$(LOWEST)/installed: pyproject.toml envs/pins.txt envs/lowest.txt
	rm -rf $(LOWEST)
	micromamba create --quiet --yes --prefix ./$(LOWEST) --channel conda-forge python=3.11 pip \
		"pytorch=$$(sed -n 's/^torch==//p' envs/lowest.txt)=cpu*"
	awk -F== '!seen[$$1]++' envs/lowest.txt envs/pins.txt > $(LOWEST)/pins.txt
	$(LOWEST)/bin/python -m pip install --quiet --constraint $(LOWEST)/pins.txt --editable '.[lora,quantization]' pytest-xdist
	touch $@

# Records the versions in .venv, without the suffix that names a build of torch.
pins:
	PYTHONPATH= $(BIN)/pip freeze --exclude-editable | sed 's/+.*//' > envs/pins.txt
