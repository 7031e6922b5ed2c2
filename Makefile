PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
PEER := .tools/peer
# Set UV to the path of uv, which installs several times faster than pip.
venv = $(if $(UV),"$(UV)" venv -q --seed -p $(PYTHON),$(PYTHON) -m venv) $(1)
install = $(if $(UV),"$(UV)" pip install -q -p $(1),$(1)/bin/pip install -qq)

.PHONY: demo test test-clients lint docs bench bench-large peer

demo: .venv/base
	@PATH="$(BIN):$$PATH" sh docs/demo.sh "$(FROM)"

test: .venv/dev
	"$(BIN)/pytest" -q -n auto $(ARGS)

# Real agent clients against a mock model. CLIENT chooses one, as in `make test-clients CLIENT=codex`.
test-clients: .venv/dev
	packages=$$("$(BIN)/python" -m tests.clients.clients $(CLIENT)) && npm install --prefix .tools/clients \
		--ignore-scripts --no-package-lock --save-exact --no-audit --no-fund --loglevel=error $$packages
	"$(BIN)/pytest" -q -rs tests/clients $(if $(CLIENT),--client $(CLIENT)) $(ARGS)

lint: .venv/dev
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

docs: .venv/base
	"$(BIN)/python" docs/generate.py

# DATA names a folder of recall test sets; see docs/performance.md.
bench: .venv/dev peer
	"$(BIN)/python" -m compileall -q git_lifeline
	"$(BIN)/python" tests/benchmarks/speed.py --peer $(PEER) $(ARGS)
	"$(BIN)/python" tests/benchmarks/stream.py
	"$(BIN)/python" tests/benchmarks/checks.py $(if $(MNEME),--mneme "$(MNEME)") $(if $(REPO),--repo "$(REPO)")
	$(if $(REPO),"$(BIN)/python" tests/benchmarks/project.py "$(REPO)" $(if $(RECORDS),--records "$(RECORDS)"))
	$(if $(DATA),"$(BIN)/python" tests/benchmarks/recall.py "$(DATA)" --peer $(PEER))

# A million entries in 1,000 threads. It needs 6 GB in $TMPDIR.
bench-large: .venv/base
	"$(BIN)/python" -m compileall -q git_lifeline
	"$(BIN)/python" tests/benchmarks/large.py $(ARGS)

# lifeline-context, for the benchmarks and the interoperability tests.
peer: $(PEER)/bin/lifeline

$(PEER)/bin/lifeline:
	$(call venv,$(PEER))
	$(call install,$(PEER)) lifeline-context==0.6.1

.venv/pyvenv.cfg:
	$(call venv,.venv)

.venv/base: pyproject.toml | .venv/pyvenv.cfg
	$(call install,.venv) -e .
	@touch $@

.venv/dev: pyproject.toml | .venv/pyvenv.cfg
	$(call install,.venv) -e '.[dev,mcp,embeddings,tiktoken]'
	@touch $@ .venv/base
