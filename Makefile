PYTHON ?= python3
BIN := .venv/bin
STACKS ?= build/stacks

.PHONY: benchmark demo test stacks test-libraries test-stacks test-tensorflow ecosystem data docs

# Migrate a copy of demo/, then run it on today's torch.
demo: .venv/ready
	rm -rf build/demo && mkdir -p build && cp -r demo build/demo
	cd build/demo && ../../$(BIN)/migrate --torch '0.2->2.x' .
	cd build/demo && XDG_STATE_HOME="$$PWD/.." ../../$(BIN)/migrate --torch '0.2->2.x' --write .
	cd build/demo && ../../$(BIN)/python train.py

test: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/python -m compileall -q src codemods
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 4

benchmark: .venv/ready
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.probe

# Run what the TensorFlow rules write, in an environment of its own.
test-tensorflow: .venv/ready .venv-tensorflow/ready
	TENSORFLOW_PYTHON="$$PWD/.venv-tensorflow/bin/python" $(BIN)/pytest -q tests/test_tensorflow.py \
		tests/test_run_launchers.py tests/test_run_crashes.py::test_a_crash_in_a_run_of_its_own

# Run what the other libraries' rules write, on today's releases of those libraries.
test-libraries: .venv/ready .venv-libraries/ready
	LIBRARIES_PYTHON="$$PWD/.venv-libraries/bin/python" $(BIN)/pytest -q tests/test_libraries.py \
		tests/test_rows.py tests/test_impact.py::test_what_counts_as_kept_is_in_the_library \
		tests/test_run_launchers.py tests/test_run_crashes.py::test_a_crash_in_a_run_of_its_own

# Build the environments of tests/stacks.toml in STACKS. ONLY may name some, or be `ci`.
stacks: .venv/ready
	$(BIN)/python tests/stacks.py "$(STACKS)" $(ONLY)

# Run the `oracle` and `runs-on` cases in them.
test-stacks: stacks .venv-libraries/ready .venv-tensorflow/ready
	STACKS="$(abspath $(STACKS))" ONLY="$(ONLY)" OMP_NUM_THREADS=1 \
		LIBRARIES_PYTHON="$$PWD/.venv-libraries/bin/python" \
		TENSORFLOW_PYTHON="$$PWD/.venv-tensorflow/bin/python" \
		$(BIN)/pytest -q -n auto --maxprocesses 4 tests/test_stacks.py tests/test_verify_*.py

# Migrate real releases from PyPI, and check the results. ARGS may name some.
ecosystem: .venv/ready
	$(BIN)/python -m ecosystem $(ARGS)

# Regenerate a pack's data from its library's releases. TODAY is a Python with the newest one.
data: .venv/ready
	PYTHONPATH=scripts $(BIN)/python -m library_data $(PACK) --python $(or $(TODAY),$(BIN)/python)

docs: .venv/ready
	$(BIN)/python scripts/rule_reference.py > docs/rules.md

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[test]'
	touch $@

.venv-libraries/ready: tests/libraries.txt
	$(PYTHON) -m venv .venv-libraries
	.venv-libraries/bin/pip install --quiet --no-compile --requirement tests/libraries.txt
	touch $@

# With its dependencies, tf-keras would bring the GPU build as well.
.venv-tensorflow/ready: Makefile
	$(PYTHON) -m venv .venv-tensorflow
	.venv-tensorflow/bin/pip install --quiet tensorflow-cpu==2.22.0 keras==3.16.0
	.venv-tensorflow/bin/pip install --quiet --no-deps tf-keras==2.22.0 tf-slim==1.1.0
	touch $@
