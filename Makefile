PYTHON ?= python3
BIN := .venv/bin
FROM_CONDA_FORGE := micromamba create --yes --quiet --override-channels --channel conda-forge

.PHONY: demo test lint test-install test-install-all lint-workflow

# uv only makes the installation quick. It lives inside the environment, like everything else.
.venv/ready: pyproject.toml
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "HAMLET needs Python 3.11 or newer: make PYTHON=python3.11")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv --editable '.[dev]'
	touch $@

# Works on a copy, because it applies the recommended rules.
demo: .venv/ready
	rm -rf build/demo && mkdir -p build/demo && cp examples/penguins.* build/demo
	$(BIN)/hamletc check build/demo/penguins.hamlet
	$(BIN)/hamletc explain build/demo/penguins.hamlet 'pipeline([], knn)'
	$(BIN)/hamletc graph build/demo/penguins.hamlet -o build/demo/graph.svg
	$(BIN)/hamletc run build/demo/penguins.hamlet -o build/demo/model.joblib
	$(BIN)/hamletc predict build/demo/model.joblib build/demo/penguins.csv -o build/demo/predictions.csv
	$(BIN)/hamletc report build/demo/penguins.hamlet -o build/demo/report.html
	$(BIN)/hamletc recommend build/demo/penguins.hamlet --apply

test: .venv/ready
	$(BIN)/python -m pytest -n 2 --dist loadfile

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-install: .venv/ready
	$(BIN)/python -m pytest tests/install/check_install.py -k "example or sdist"

# The Pythons come from these variables, or else from conda-forge. Remove .tools/python to get a newer one.
OLDEST_PYTHON ?= .tools/python-3.11/bin/python
NEWEST_PYTHON ?= .tools/python/bin/python

.tools/%/bin/python:
	$(FROM_CONDA_FORGE) --prefix "$(CURDIR)/.tools/$*" $(subst -,=,$*)

test-install-all: .venv/ready $(filter .tools/%,$(OLDEST_PYTHON) $(NEWEST_PYTHON))
	OLDEST_PYTHON="$(OLDEST_PYTHON)" NEWEST_PYTHON="$(NEWEST_PYTHON)" $(BIN)/python -m pytest tests/install/check_install.py $(PYTEST_ARGS)

lint-workflow: .tools/actionlint/bin/actionlint
	PATH="$(CURDIR)/$(<D):$$PATH" actionlint

.tools/actionlint/bin/actionlint:
	$(FROM_CONDA_FORGE) --prefix "$(CURDIR)/.tools/actionlint" actionlint shellcheck

EXTENSION := vscode-extension
.PHONY: vsix lint-extension test-editors

$(EXTENSION)/node_modules/.package-lock.json: $(EXTENSION)/package-lock.json
	cd $(EXTENSION) && npm ci --ignore-scripts --no-audit --no-fund

vsix: $(EXTENSION)/node_modules/.package-lock.json
	cd $(EXTENSION) && npm run --silent package

lint-extension: $(EXTENSION)/node_modules/.package-lock.json
	cd $(EXTENSION) && npm run --silent lint

# The editors come from these variables, from PATH, or else from conda-forge. Neovim must be 0.11 or newer.
NVIM_BIN ?= $(shell nvim --version 2>/dev/null | grep -qE '^NVIM v(0\.(1[1-9]|[2-9][0-9])|[1-9])' && command -v nvim || echo .tools/nvim/bin/nvim)
CODE_SERVER_BIN ?= $(shell command -v code-server || echo .tools/code-server/bin/code-server)

.tools/nvim/bin/nvim .tools/code-server/bin/code-server:
	$(FROM_CONDA_FORGE) --prefix "$(CURDIR)/.tools/$(@F)" $(@F)

test-editors: .venv/ready vsix $(filter .tools/%,$(NVIM_BIN) $(CODE_SERVER_BIN))
	NVIM_BIN="$(NVIM_BIN)" CODE_SERVER_BIN="$(CODE_SERVER_BIN)" $(BIN)/python -m pytest tests/editors/check_*.py $(PYTEST_ARGS)
