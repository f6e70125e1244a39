PYTHON ?= python3
BIN := .venv/bin
# .venv is brought up to date whenever the lock or pyproject.toml is newer than this file.
READY := .venv/.installed
SOURCE := $(wildcard whetstone search benchmarks)

.PHONY: run test lint lock

# With exec, a signal that make passes on reaches the supervisor and not a shell.
run: $(READY)
	@exec $(BIN)/whetstone up $(ARGS)

test: $(READY)
	$(BIN)/pytest $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy $(SOURCE)
	$(BIN)/lint-imports

# Records the versions in .venv. To upgrade a package, pip install it there first. Which build of torch a machine
# gets, and which GPU libraries that build needs, is left to pip.
lock: | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	{ echo '# Constraints for pip, written by `make lock`.'; \
		$(BIN)/pip list --format=freeze --exclude-editable | sed 's/+.*//' \
		| grep -viE '^(nvidia[-_]|cuda[-_]|(triton|pip|setuptools|whetstone)==)'; } > requirements.lock

$(READY): requirements.lock pyproject.toml | $(BIN)/pip
	@echo "Installing the Python packages into .venv. The first time takes a few minutes."
	@$(BIN)/pip install --constraint requirements.lock --editable '.[dev]' >&2 || { \
		echo "pip failed. Check the network and free disk space, then run make again." >&2; \
		exit 1; }
	@touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
		echo "Whetstone needs Python 3.11 or later, and '$(PYTHON)' is older or missing. Name another: make PYTHON=python3.12" >&2; \
		exit 1; }
	$(PYTHON) -m venv .venv
