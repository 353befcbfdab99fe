PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: run quick test lint install lock

run: $(INSTALLED)
	$(BIN)/snakemake --cores $(CORES)

quick: $(INSTALLED)
	$(BIN)/snakemake --cores $(CORES) --configfile config/quick.yaml

test: $(INSTALLED)
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --quiet --numprocesses auto --maxprocesses 4

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/snakemake --lint

install: $(INSTALLED)

$(INSTALLED): requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement requirements.lock --editable .
	touch $@

# torch brings the GPU libraries that suit the platform, so they stay out of the lock.
lock:
	$(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --quiet torch==2.13.0 --editable '.[dev]'
	$(BIN)/python -m pip list --format freeze --exclude-editable \
		| grep -Eiv '^(nvidia-|cuda-|triton=|pip=|setuptools=)' | sed 's/+cpu$$//' > requirements.lock
