# make run [DATA=DIR] [ARGS="--set train.minutes=10"]
PYTHON_VERSION := $(shell cat .python-version)
PYTHON ?= python$(PYTHON_VERSION)
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: run test lint generate install tools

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

# Real servers for the tests, and a stand-in for a Jetson's Python. Tests that need them skip without them.
tools: .tools/installed

.tools/installed: Makefile
	rm -rf .tools
	micromamba create -qy -p ./.tools/servers -c conda-forge mediamtx ffmpeg postgresql seaweedfs etcd kubernetes-server kubernetes-client kustomize actionlint
	micromamba create -qy -p ./.tools/device -c conda-forge python=3.10 pip
	.tools/device/bin/python3 -m pip install --quiet numpy==1.26.4 opencv-python-headless==4.8.1.78 onnxruntime==1.18.1
	@touch $@

$(INSTALLED): pyproject.toml constraints.txt .python-version
	@$(PYTHON) -V | grep -qF ' $(PYTHON_VERSION).' || { echo "Python $(PYTHON_VERSION) is needed. Install it, or give its path: make PYTHON=PATH" >&2; exit 1; }
	@[ -d .venv/lib/python$(PYTHON_VERSION) ] || rm -rf .venv
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev,s3]'
	@touch $@
