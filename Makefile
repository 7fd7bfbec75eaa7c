# PYTHON=python3.13 VENV=.venv313   another Python
# GIT=/path/to/bin/git              another git; add REF_FORMAT=reftable for reftable repositories
# ARGS='features/bugs -D seed=7'    arguments for the gate, the benchmark, `hunt` or `mutate`; `-D every=8` thins `sweep`
# TESTS='-k spares --seed 7'        arguments for pytest
# SHARE=overlay                     one way of sharing for `isolated`
# REPO=path                         the repository for `demo` and `bench`
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
WORKERS ?= 4
GATE := -m sandkeeper gate --workers $(WORKERS)
PYTEST := -m pytest -q -n $(WORKERS) -rsfE

ifdef GIT
export PATH := $(dir $(abspath $(GIT))):$(PATH)
endif
ifdef REF_FORMAT
export GIT_DEFAULT_REF_FORMAT := $(REF_FORMAT)
endif
# The specification starts Python hundreds of times.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: quick test isolated defects sweep hunt lint docs report demo bench mutate hosts package

# What a killed process leaves does not depend on the medium, and a file system in memory is quicker.
MEMORY = $(shell test -w /dev/shm && ! findmnt -no OPTIONS /dev/shm | grep -q noexec && echo /dev/shm || echo /tmp)
quick test isolated defects sweep hunt: export TMPDIR ?= $(MEMORY)

# The product's scenarios and the fast tests, with no coverage.
quick: $(VENV)/installed
	"$(BIN)/python" $(GATE) --tags='not (sweep or portable or gate or conform)'
	"$(BIN)/python" $(PYTEST) -m 'not (slow or sweep)'

# ARGS runs only the specification, and TESTS only the tests. Coverage is judged when all has run.
test: $(VENV)/installed
	@echo "Running the specification and the tests with $$(git --version), which takes a few minutes."
	@rm -rf reports/coverage reports/gate.json reports/tests.xml; mkdir -p reports/coverage; status=0; \
	$(if $(if $(TESTS),$(ARGS),all),"$(BIN)/coverage" run $(GATE) $(ARGS) || status=1;) \
	$(if $(if $(ARGS),$(TESTS),all),"$(BIN)/coverage" run $(PYTEST) --junitxml=reports/tests.xml $(TESTS) || status=1;) \
	"$(BIN)/coverage" combine -q && "$(BIN)/coverage" json -q -o reports/coverage.json || status=1; \
	"$(BIN)/python" .ci/verdict.py $$status $(if $(ARGS)$(TESTS),0,95)

# The scenarios about rescues, unsaved work and landing, with every sandbox isolated.
SHARE ?= auto copy overlay
ABOUT_WORK := $(patsubst %,features/%.feature, \
	$(addprefix merging/,applying branches checking choosing commits_first history landing rescues syncing taking_back undoing) \
	$(addprefix safety/,finding moving overwriting processes secrets unsaved) \
	$(addprefix cleanup/,forgetting full_disk leftovers retention) \
	$(addprefix bugs/found/,committed_apply done_but_failed dropped_given dropped_unnamed full_disk published_commit_copied) \
	$(addprefix bugs/found/,reworded_land submodule_pointer undo_of_land untrusted_mode worktree_identity) \
	sandboxes/removing sandboxes/running repositories/kinds)
isolated: $(VENV)/installed
	@for way in $(SHARE); do \
		echo "With sandkeeper.share = $$way:"; \
		"$(BIN)/python" $(GATE) --tags='not unisolated_*' -D share=$$way $(or $(ARGS),$(ABOUT_WORK)) || exit; \
	done

sweep: $(VENV)/installed
	@mkdir -p reports; : > reports/fault-points.tsv
	"$(BIN)/python" $(GATE) --tags=sweep -D sweep=whole -D tally="$(abspath reports/fault-points.tsv)" $(ARGS)
	"$(BIN)/python" $(PYTEST) -m sweep --whole -o faulthandler_timeout=0
	@awk -F '\t' '{ n[$$2] += $$3; all += $$3 } END { for (k in n) print n[k], "fault points:", k; print all, "in all" }' \
		reports/fault-points.tsv | sort -n

hunt: $(VENV)/installed
	@PYTHONPATH=features "$(BIN)/python" -m hunt $(ARGS)

defects: $(VENV)/installed
	PYTHONPATH=features "$(BIN)/python" -m support.planting $(ARGS)

lint: $(VENV)/installed
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"
	PYTHONPATH=features "$(BIN)/python" -m support.lint features
	"$(BIN)/python" -m sandkeeper.gate.docs guarantees --check
	"$(BIN)/python" -m sandkeeper.gate.docs steps --output reports/steps.md --check
	PYTHONPATH=features "$(BIN)/python" -m support.reference --check

docs: $(VENV)/installed
	"$(BIN)/python" -m sandkeeper.gate.docs guarantees
	"$(BIN)/python" -m sandkeeper.gate.docs steps --output reports/steps.md
	PYTHONPATH=features "$(BIN)/python" -m support.reference

# A run with failures is worth a report too.
report: $(VENV)/installed
	-$(MAKE) --no-print-directory test
	"$(BIN)/python" -m sandkeeper.gate.docs report

demo: $(VENV)/installed
	@echo '# To paste these commands, first: . "$(VENV)/bin/activate"'
	@"$(BIN)/python" examples/four_bugs.py
	@PATH="$(BIN):$$PATH" sh examples/demo.sh "$(or $(REPO),.)"

bench: $(VENV)/installed
	"$(BIN)/pip" install -q stepback==0.2.0 uv
	"$(BIN)/python" -m benchmarks $(if $(REPO),--repo "$(REPO)") $(ARGS)

mutate: $(VENV)/installed
	"$(BIN)/pip" install -q cosmic-ray==8.9.0
	"$(BIN)/python" tests/mutation $(ARGS)

hosts: $(VENV)/installed
	npm install --silent --ignore-scripts --prefix build/hosts \
		@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0
	bwrap --ro-bind / / --dev /dev --proc /proc --tmpfs /var/tmp --unshare-net --unshare-pid --die-with-parent \
		--clearenv --setenv PATH "$$PATH" --setenv HOME /var/tmp --setenv TMPDIR /var/tmp \
		"$(BIN)/python" -m pytest -q --noconftest tests/hosts/check_hosts.py $(TESTS)

package: $(VENV)/installed
	@PATH="$(BIN):$$PATH" sh .ci/package

$(VENV)/installed: pyproject.toml setup.py src/sandkeeper/adapters/_speedups.c
	$(PYTHON) -m venv "$(VENV)"
	"$(BIN)/pip" install -q -e '.[dev]'
	@touch $@
