# SPDX-License-Identifier: GPL-2.0
# The commands that set a machine up before they run. The build happens in a second make, since
# this one may have started without a compiler.

PARALLEL = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: demo test lint bench bench-scale

demo:
	@mk/install-packages build demo
	@$(MAKE) $(PARALLEL) all
	@PATH="$(abspath $(BUILD)):$$PATH" tests/demo

test:
	@mk/install-packages build test
	@$(MAKE) $(PARALLEL) test-programs other-compilers $(UNIT_TESTS) $(FUZZERS)
	@$(MAKE) $(PARALLEL) arm64
	@$(PYTHON) tests/run.py $(UNIT_TESTS) $(FUZZERS)

lint:
	@mk/install-packages build lint
	@$(MAKE) $(PARALLEL) --keep-going --output-sync lint-files

bench bench-scale:
	@mk/install-packages build bench
	@$(MAKE) $(PARALLEL) --silent all workloads $(BUILD)/agent $(BUILD)/empty_program
	@PYTHONPATH=tests $(PYTHON) -m $(subst -,.,$@) $(BENCH)
