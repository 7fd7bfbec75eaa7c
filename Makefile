# PYTHON=python3.13 VENV=.venv313   another Python
# GIT=/path/to/bin/git              another git; add REF_FORMAT=reftable for reftable repositories
# ARGS='features/bugs -D seed=7'    arguments for the gate, or for the benchmark
# REPO=path                         the repository for `demo` and `bench`
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
WORKERS ?= 4
GATE := -m sandkeeper gate --workers $(WORKERS)

ifdef GIT
export PATH := $(dir $(abspath $(GIT))):$(PATH)
endif
ifdef REF_FORMAT
export GIT_DEFAULT_REF_FORMAT := $(REF_FORMAT)
endif
# The specification starts Python hundreds of times.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: test sweep lint docs report demo bench package

# The count of scenarios is held back, so that it is the last line.
test: $(VENV)/installed
	@echo "Running the specification with $$(git --version), which takes a few minutes."
	@rm -rf reports/coverage; mkdir -p reports/coverage; \
	"$(BIN)/coverage" run $(GATE) $(ARGS) > reports/gate.txt; status=$$?; \
	sed '$$d' reports/gate.txt; \
	"$(BIN)/coverage" combine -q; \
	"$(BIN)/coverage" json -q -o reports/coverage.json $(if $(ARGS),,--fail-under=95) || status=1; \
	"$(BIN)/python" -c 'import json, sys; print("Branch coverage: %.1f%%" % json.load(sys.stdin)["totals"]["percent_covered"])' \
		< reports/coverage.json; \
	tail -n 1 reports/gate.txt; exit $$status

# What a killed process leaves does not depend on the medium, and one in memory is several times quicker.
sweep: export TMPDIR ?= $(shell test -w /dev/shm && ! findmnt -no OPTIONS /dev/shm | grep -q noexec && echo /dev/shm || echo /tmp)
sweep: $(VENV)/installed
	@mkdir -p reports; : > reports/fault-points.tsv
	"$(BIN)/python" $(GATE) --tags=sweep -D sweep=whole -D tally="$(abspath reports/fault-points.tsv)" $(ARGS)
	@awk -F '\t' '{ n[$$2] += $$3; all += $$3 } END { for (k in n) print n[k], "fault points:", k; print all, "in all" }' \
		reports/fault-points.tsv | sort -n

lint: $(VENV)/installed
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"
	"$(BIN)/python" -m sandkeeper.gate.docs guarantees --check
	"$(BIN)/python" -m sandkeeper.gate.docs steps --check

docs: $(VENV)/installed
	"$(BIN)/python" -m sandkeeper.gate.docs guarantees
	"$(BIN)/python" -m sandkeeper.gate.docs steps

# A run with failures is worth a report too.
report: $(VENV)/installed
	-$(MAKE) --no-print-directory test
	"$(BIN)/python" -m sandkeeper.gate.docs report

demo: $(VENV)/installed
	@PATH="$(BIN):$$PATH" sh examples/demo.sh "$(or $(REPO),.)"

bench: $(VENV)/installed
	"$(BIN)/pip" install -q stepback==0.2.0
	"$(BIN)/python" -m benchmarks $(if $(REPO),--repo "$(REPO)") $(ARGS)

package: $(VENV)/installed
	@PATH="$(BIN):$$PATH" sh .ci/package

$(VENV)/installed: pyproject.toml setup.py src/sandkeeper/adapters/_speedups.c
	$(PYTHON) -m venv "$(VENV)"
	"$(BIN)/pip" install -q -e '.[dev]'
	@touch $@
