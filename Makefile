# A thin front for CMake. docs/contributing.md describes the goals.

SANITIZE ?=
TESTS ?= .
BUILD ?= build$(SANITIZE:%=-%)
JOBS ?= $(shell nproc)
SOAK_SECONDS ?= 600
SOAK_CONNECTIONS ?= 10000
SOAK_TIMERS ?= 1000000
FUZZ_SECONDS ?= 60
DIFFERENTIAL_PROGRAMS ?= 600
DIFFERENTIAL_SEED ?= 1000
DIFFERENTIAL_NODES ?= 18.20.8 20.20.2 22.24.0 24.12.0 26.15.1

INSTALL_PACKAGES = @cmake/install-packages build
CONFIGURE = @cmake -B $(BUILD) -G Ninja --log-level=WARNING -DRONDO_SANITIZE=$(SANITIZE) \
	$(if $(SANITIZE),-DCMAKE_BUILD_TYPE=Debug)
COMPILE = @cmake --build $(BUILD) -j $(JOBS)

SOURCES = $(wildcard $(shell git ls-files --cached --others --exclude-standard $(1)))

.PHONY: all run test test-browsers test-packages package abi-baseline bench bench-page differential soak fuzz coverage lint format clean
.NOTPARALLEL:

all:
	$(INSTALL_PACKAGES)
	$(CONFIGURE) -DRONDO_TESTS=OFF
	$(COMPILE)

run:
	$(INSTALL_PACKAGES) run
	@$(MAKE) --no-print-directory all
	@$(BUILD)/rondo info node
	@echo
	$(BUILD)/rondo trace -- node examples/phases.js

test:
	$(INSTALL_PACKAGES) test browser cpack package-tests
	@$(MAKE) --no-print-directory --silent node_modules examples/booking/node_modules
	$(CONFIGURE) -DRONDO_TESTS=ON
	$(COMPILE)
	ctest --test-dir $(BUILD) -j $(JOBS) -R '$(TESTS)' --output-on-failure --no-tests=error

test-browsers:
	$(INSTALL_PACKAGES) test browser
	@$(MAKE) --no-print-directory --silent node_modules
	$(CONFIGURE) -DRONDO_TESTS=ON
	$(COMPILE) --target rondo viewer_sleeper_program
	for browser in chromium firefox; do RONDO_BUILD_DIR=$(BUILD) RONDO_TEST_BROWSER=$$browser \
		node --test --test-concurrency=1 tests/viewer/*.test.js tests/viewer/*.slow.js || exit; done

test-packages:
	$(INSTALL_PACKAGES) test cpack package-tests
	@$(MAKE) --no-print-directory all
	RONDO_BUILD_DIR=$(BUILD) node --test tests/packages/*.test.js tests/packages/*.slow.js

package: all
	$(INSTALL_PACKAGES) cpack
	cd $(BUILD) && cpack

abi-baseline: all
	$(INSTALL_PACKAGES) test cpack package-tests
	node tests/packages/abi/renew.js $(BUILD)/librondo.so

bench:
	$(INSTALL_PACKAGES) test
	@BUILD=$(BUILD) bench/install-peers
	$(CONFIGURE) -DRONDO_TESTS=ON
	$(COMPILE) --target bench
	RONDO_BUILD_DIR=$(BUILD) node bench/run.js $(ARGS)

bench-page: all
	$(INSTALL_PACKAGES) test browser
	@$(MAKE) --no-print-directory --silent node_modules
	RONDO_BUILD_DIR=$(BUILD) node bench/page.js $(ARGS)

differential: $(DIFFERENTIAL_NODES:%=$(BUILD)/nodes/%)
	$(INSTALL_PACKAGES) test
	$(CONFIGURE) -DRONDO_TESTS=ON
	$(COMPILE) --target rondo differential_stalls
	RONDO_BUILD_DIR=$(BUILD) node tests/differential/long.js $(DIFFERENTIAL_PROGRAMS) \
		$(DIFFERENTIAL_SEED) $(abspath $^)

# A link to the official build of a Node version.
$(BUILD)/nodes/%:
	$(INSTALL_PACKAGES) test differential
	npm install --prefix $@.package --no-audit --no-fund --ignore-scripts \
		node-linux-$$(node --print process.arch)@$*
	ln -sfr $@.package/node_modules/node-linux-*/bin/node $@

soak:
	$(INSTALL_PACKAGES) test
	$(CONFIGURE) -DRONDO_TESTS=ON
	$(COMPILE) --target rondo soak_server_program soak_client_program
	RONDO_BUILD_DIR=$(BUILD) node tests/soak/soak.js $(SOAK_SECONDS) $(SOAK_CONNECTIONS) $(SOAK_TIMERS)

fuzz:
	$(INSTALL_PACKAGES) test fuzz
	$(CONFIGURE) -DRONDO_TESTS=ON
	$(COMPILE) --target rondo orders_inside_poll_program
	@cmake -B build-fuzz -G Ninja --log-level=WARNING -DCMAKE_C_COMPILER=clang \
		-DCMAKE_BUILD_TYPE=Debug -DRONDO_SANITIZE=address -DRONDO_FUZZ=ON
	@cmake --build build-fuzz -j $(JOBS) --target fuzzers
	tests/fuzz/run $(BUILD) build-fuzz $(FUZZ_SECONDS)

# A fork or a thread that ends midway can leave a count negative, which gcovr calls a parse error.
coverage:
	$(INSTALL_PACKAGES) test coverage
	@cmake -B build-coverage -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Debug \
		-DCMAKE_C_FLAGS='--coverage -fprofile-update=atomic -DRONDO_COVERAGE'
	@cmake --build build-coverage -j $(JOBS)
	@find build-coverage -name '*.gcda' -delete
	GCOV_ERROR_FILE=/dev/null ctest --test-dir build-coverage -j $(JOBS) -R '$(TESTS)' \
		-E '^(bench/|examples/docs|faults/sandbox|packages/|soak/|viewer/)' --output-on-failure
	gcovr build-coverage --filter '(src|uv|cli|node|tap|clock)/' --gcov-ignore-parse-errors \
		--print-summary --txt build-coverage/coverage.txt --html-details build-coverage/coverage.html

lint:
	$(INSTALL_PACKAGES) test lint
	@$(MAKE) --no-print-directory --silent node_modules
	$(CONFIGURE) -DRONDO_TESTS=ON
	@clang-format --dry-run -Werror $(call SOURCES,'*.[ch]')
	node_modules/.bin/eslint --max-warnings 0 .
	node_modules/.bin/tsc
	run-clang-tidy -p $(BUILD) -j $(JOBS) -quiet >$(BUILD)/tidy.log 2>&1 || \
		{ grep -A3 -E 'error|warning:' $(BUILD)/tidy.log; false; }

format:
	$(INSTALL_PACKAGES) lint
	@$(MAKE) --no-print-directory --silent node_modules
	@clang-format -i $(call SOURCES,'*.[ch]')
	node_modules/.bin/eslint --fix .

node_modules: package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund
	@touch $@

examples/booking/node_modules: examples/booking/package-lock.json
	cd $(@D) && npm ci --ignore-scripts --no-audit --no-fund
	@touch $@

clean:
	rm -rf build build-address build-thread build-coverage build-fuzz build-npm dist
