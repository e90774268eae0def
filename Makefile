PYTHON ?= python3
BIN := .venv/bin
NODE_PEERS := tests/mcp/node_modules/.installed
HOSTS_DIR ?= .hosts-under-test
HOSTS_BIN := $(abspath $(HOSTS_DIR))/venv/bin

# Tests and benchmarks start the command line thousands of times, and it must not be compiled anew each time.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-hosts lint wheel-check soak bench builtin-schema

demo: .venv/.has-core
	$(BIN)/ontobus demo

test: .venv/.has-test $(NODE_PEERS)
	$(BIN)/pytest -q -n auto --dist worksteal

# The real hosts, against a wheel of this checkout. ONLY=opencode picks tests, as pytest's -k does.
test-hosts: $(HOSTS_BIN)/pytest
	tests/hosts/live/install.sh "$(HOSTS_DIR)"
	rm -rf "$(HOSTS_DIR)/dist"
	$(HOSTS_BIN)/python -m hatchling build --target wheel --directory "$(HOSTS_DIR)/dist"
	$(HOSTS_BIN)/pip uninstall -q --disable-pip-version-check --yes ontobus
	$(HOSTS_BIN)/pip install -q --disable-pip-version-check "$(HOSTS_DIR)"/dist/*.whl
	tests/hosts/live/jail.sh "$(HOSTS_DIR)" pytest -q -p no:cacheprovider --basetemp /tmp/tests \
		--confcutdir tests/hosts/live tests/hosts/live $(if $(ONLY),-k "$(ONLY)")

lint: .venv/.has-test .venv/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	for script in skills_example/*/scripts/*.py; do $(BIN)/mypy "$$script" || exit 1; done
	$(BIN)/lint-imports

# The demo, from a wheel installed far from this checkout.
wheel-check: .venv/.has-lint
	set -e; away=$$(mktemp -d); trap 'rm -rf "$$away"' EXIT; \
	$(BIN)/python -m build --outdir "$$away/dist" . >/dev/null; \
	$(PYTHON) -m venv "$$away/venv"; \
	"$$away/venv/bin/pip" install -q --disable-pip-version-check "$$away"/dist/*.whl; \
	test -f "$$away"/venv/lib/*/site-packages/ontobus/py.typed; \
	cd "$$away"; venv/bin/ontobus demo; venv/bin/ontobus init --skill; venv/bin/ontobus report --out report.html

soak: .venv/.has-test
	$(BIN)/python -m tests.reliability.soak
	$(BIN)/python -m tests.reliability.soak --store postgresql --commitments 750 --kills 105

bench: .venv/.has-bench $(NODE_PEERS)
	$(BIN)/python -m benchmarks $(if $(ONTOLOGY_PY),--ontology-py "$(ONTOLOGY_PY)") $(if $(ONLY),--only $(ONLY))

# After a change to builtin.yaml, or to what a schema is read into.
builtin-schema: .venv/.has-core
	$(BIN)/python -c 'from ontobus.graph.schema.read_file import compiled_builtin; print(compiled_builtin(), end="")' \
		> ontobus/graph/schema/builtin.json

# A venv that is too old, or was left without pip, would be taken as made by the next run.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("needs Python 3.11+: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.has-core: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install -q --disable-pip-version-check -e .
	touch $@

.venv/.has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install -q --disable-pip-version-check -e ".[$*]"
	touch $@

$(HOSTS_BIN)/pytest:
	$(PYTHON) -m venv "$(HOSTS_DIR)/venv"
	$(HOSTS_BIN)/pip install -q --disable-pip-version-check hatchling pytest

# Without Node, the tests that need these are skipped.
$(NODE_PEERS): tests/mcp/package.json
	@if command -v npm >/dev/null; then \
		npm install --prefix tests/mcp --no-package-lock --ignore-scripts --no-audit --no-fund && touch $@; \
	fi
