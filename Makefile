PYTHON ?= python$(shell cat .python-version)
BIN = .venv/bin
# Packages are installed uncompiled, so without stored bytecode each process would compile TensorFlow anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test docs lint wheel resolve lowest

demo: .venv/product
	$(BIN)/kerasforecast demo

test: .venv/tests
	$(BIN)/pytest -n 2 --dist loadfile

docs: .venv/docs
	$(BIN)/mkdocs build --strict

lint: .venv/tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

wheel:
	PYTHON=$(PYTHON) .ci/check-install

resolve: .venv/uv
	PATH="$(CURDIR)/$(BIN):$$PATH" .ci/check-resolve

lowest: .venv/uv
	PATH="$(CURDIR)/$(BIN):$$PATH" .ci/check-lowest $(TESTS)

.venv/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install uv
	touch $@

.venv/product: setup.cfg
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --no-compile -e .
	touch $@

.venv/docs: .venv/product
	$(BIN)/pip install -e ".[docs]"
	touch $@

.venv/tests: setup.cfg
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --no-compile -e ".[test]"
	touch .venv/product $@
