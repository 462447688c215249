# make run [DATA=DIR] [ARGS="--set train.minutes=10"]
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: run test lint generate install

# The shell reads DATA from the environment, so any folder name is safe.
run: export SKYPICKET_DATA := $(value DATA)
run: $(INSTALLED)
	@$(BIN)/skypicket run $${SKYPICKET_DATA:+"$$SKYPICKET_DATA"} $(ARGS)

test: $(INSTALLED)
	$(BIN)/pytest -n 2 --dist loadscope $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

generate: $(INSTALLED)
	$(BIN)/python -m pipelines.generate

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev,s3]'
	@touch $@
