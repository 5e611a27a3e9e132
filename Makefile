# A thin front on CMake. PRESET names a configuration in CMakePresets.json.
PRESET ?= release
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
BUILD := build/$(PRESET)
# Many tests mostly wait.
TEST_JOBS ?= $(shell expr $(JOBS) + 1)

.PHONY: all demo test test-threads install lint clean packages configure
.NOTPARALLEL:

all: configure
	cmake --build $(BUILD) --parallel $(JOBS)

demo: packages configure
	cmake --build $(BUILD) --parallel $(JOBS) --target mpiexec halo
	$(BUILD)/bin/mpiexec -n 4 $(BUILD)/examples/halo

test: packages all
	ctest --test-dir $(BUILD) --output-on-failure --parallel $(TEST_JOBS)

test-threads: packages configure
	cmake --build $(BUILD) --parallel $(JOBS) --target threaded_tests
	ctest --test-dir $(BUILD) --output-on-failure --parallel $(JOBS) --label-regex threaded

# Exported, so that the shell takes any prefix as text.
export PREFIX
install: all
	cmake --install $(BUILD) --prefix "$$PREFIX"

lint: all
	scripts/lint $(BUILD)

clean:
	rm -rf build

packages:
	@scripts/install-packages

configure:
	@test -f $(BUILD)/build.ninja || cmake --preset $(PRESET)
