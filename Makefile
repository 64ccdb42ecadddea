# A thin front for CMake. docs/contributing.md describes the goals.

SANITIZE ?=
TESTS ?= .
JOBS ?= $(shell nproc)
SOAK_SECONDS ?= 600
SOAK_CONNECTIONS ?= 10000
SOAK_TIMERS ?= 1000000
FUZZ_SECONDS ?= 60
DIFFERENTIAL_PROGRAMS ?= 600
DIFFERENTIAL_SEED ?= 1000
DIFFERENTIAL_NODES ?= 18.20.8 20.20.2 22.24.0 24.12.0 26.15.1

# The platform to build for. Only the command line sets these, since many environments have an ARCH.
OWN_ARCH := $(shell uname -m)
ARCH = $(OWN_ARCH)
LIBC = glibc
override ARCH := $(patsubst arm64,aarch64,$(patsubst amd64,x86_64,$(patsubst x64,x86_64,$(ARCH))))
ifneq ($(filter-out $(OWN_ARCH) x86_64 aarch64,$(ARCH))$(filter-out glibc musl,$(LIBC)),)
$(error ARCH is x86_64 or aarch64, and LIBC is glibc or musl)
endif
CROSS = $(filter-out $(OWN_ARCH),$(ARCH))
MUSL = $(filter musl,$(LIBC))
SYSROOT = $(CROSS:%=build-sysroot/%)
BUILD ?= build$(CROSS:%=-%)$(MUSL:%=-%)$(SANITIZE:%=-%)

INSTALL_PACKAGES = @$(if $(CROSS),cmake/fetch-sysroot $(CROSS) $(SYSROOT) && )cmake/install-packages \
	build $(if $(CROSS),cross-$(CROSS),$(MUSL))
TOOLCHAIN = -DCMAKE_TOOLCHAIN_FILE=cmake/Toolchain.cmake -DRONDO_ARCH=$(ARCH) -DRONDO_LIBC=$(LIBC) \
	-DRONDO_SYSROOT='$(if $(CROSS),$(CURDIR)/$(SYSROOT))' --no-warn-unused-cli
CONFIGURE = @cmake -B $(BUILD) -G Ninja --log-level=WARNING -DRONDO_SANITIZE=$(SANITIZE) \
	$(if $(SANITIZE),-DCMAKE_BUILD_TYPE=Debug) $(if $(CROSS)$(MUSL),$(TOOLCHAIN))
COMPILE = @cmake --build $(BUILD) -j $(JOBS)

OTHER_ARCH = $(firstword $(filter-out $(OWN_ARCH),aarch64 x86_64))
OTHER_NODE = build-sysroot/node
EMULATE = tests/platforms/emulate $(OTHER_ARCH)
BUILT_PLATFORMS = $(patsubst %/platform,%,$(wildcard $(addsuffix /platform, \
	build build-musl build-$(OTHER_ARCH) build-$(OTHER_ARCH)-musl)))
FOR_EACH_PLATFORM = @for arch in x86_64 aarch64; do for libc in glibc musl; do \
	$(MAKE) --no-print-directory $(1) ARCH=$$arch LIBC=$$libc || exit; done; done

SOURCES = $(wildcard $(shell git ls-files --cached --others --exclude-standard $(1)))

.PHONY: all run test test-booking test-browsers test-packages package abi-baseline bench bench-page differential soak fuzz coverage lint format clean
.PHONY: platforms platform-programs try-platforms test-platforms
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
ifeq ($(CROSS)$(MUSL),)
	$(INSTALL_PACKAGES) test browser cpack package-tests
	@$(MAKE) --no-print-directory --silent node_modules examples/booking/node_modules
else
	$(INSTALL_PACKAGES) test
endif
	$(CONFIGURE) -DRONDO_TESTS=ON
	$(COMPILE)
	$(CROSS:%=tests/platforms/emulate %) ctest --test-dir $(BUILD) -j $(JOBS) -R '$(TESTS)' \
		--output-on-failure --no-tests=error

test-browsers:
	$(INSTALL_PACKAGES) test browser
	@$(MAKE) --no-print-directory --silent node_modules
	$(CONFIGURE) -DRONDO_TESTS=ON
	$(COMPILE) --target rondo viewer_sleeper_program
	for browser in chromium firefox; do RONDO_BUILD_DIR=$(BUILD) RONDO_TEST_BROWSER=$$browser \
		node --test --test-concurrency=1 tests/viewer/*.test.js tests/viewer/*.slow.js || exit; done

test-booking:
	$(INSTALL_PACKAGES) booking
	@$(MAKE) --no-print-directory all
	@$(MAKE) --no-print-directory --silent examples/booking/node_modules
	RONDO_BUILD_DIR=$(BUILD) node --test --test-reporter=spec tests/runners/booking.slow.js

test-packages:
	$(INSTALL_PACKAGES) test cpack package-tests
	@$(MAKE) --no-print-directory all
	RONDO_BUILD_DIR=$(BUILD) node --test tests/packages/*.test.js tests/packages/*.slow.js

package: all
	$(INSTALL_PACKAGES) cpack
	for build in $(sort $(BUILD) $(BUILT_PLATFORMS)); do cmake --build $$build -j $(JOBS) \
		--target rondo-help rondo_shared rondo_static && \
		cpack --config $$build/CPackConfig.cmake -B $(BUILD) || exit; done

platforms:
	$(call FOR_EACH_PLATFORM,all)

# What the tests of tests/platforms run on each.
platform-programs:
	$(INSTALL_PACKAGES) test
	$(CONFIGURE) -DRONDO_TESTS=ON
	$(COMPILE) --target cli_exported_pie cli_restrict cli_starter

try-platforms: platforms $(OTHER_NODE)
	@$(MAKE) --no-print-directory package
	$(call FOR_EACH_PLATFORM,platform-programs)
	$(EMULATE) node --test tests/platforms/packages.slow.js

test-platforms: try-platforms
	$(EMULATE) node --test tests/platforms/node.slow.js
	@for platform in LIBC=musl ARCH=$(OTHER_ARCH) 'ARCH=$(OTHER_ARCH) LIBC=musl'; do \
		$(MAKE) --no-print-directory test $$platform || exit; done

# Official Node for the other processor, which npm would refuse to install here.
$(OTHER_NODE):
	$(INSTALL_PACKAGES) test differential
	npm install --prefix $@.package --force --no-audit --no-fund --ignore-scripts --loglevel=error \
		node-linux-$(patsubst aarch64,arm64,$(OTHER_ARCH:x86_64=x64))@24.12.0
	ln -sfr $@.package/node_modules/node-linux-*/bin/node $@

abi-baseline: all
	$(INSTALL_PACKAGES) test cpack package-tests
	node tests/packages/abi/renew.js $(BUILD)/librondo.so

bench:
	$(INSTALL_PACKAGES) test
	@BUILD=$(BUILD) bench/install-peers
	@$(MAKE) --no-print-directory --silent examples/booking/node_modules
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
	@cmake -B build-coverage -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Debug -DRONDO_PORTABLE=OFF \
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
	rm -rf build build-address build-thread build-coverage build-fuzz build-npm dist \
		build-musl build-aarch64* build-x86_64* build-sysroot
