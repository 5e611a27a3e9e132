# A thin front on CMake. PRESET names a configuration in CMakePresets.json.
PRESET ?= release
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
BUILD := build/$(PRESET)
# Many tests mostly wait.
TEST_JOBS ?= $(shell expr $(JOBS) + 1)

# `sudo make install` builds as the checkout's owner, who can then still build and clean.
ifeq ($(shell id -u) $(SUDO_UID),0 $(shell stat -c %u .))
AS_OWNER := setpriv --reuid $(SUDO_UID) --regid $(SUDO_GID) --init-groups
endif
COMPILE := $(AS_OWNER) cmake --build $(BUILD) --parallel $(JOBS)

ifneq ($(filter test% lint,$(MAKECMDGOALS)),)
DEBIAN_PACKAGES += g++ gfortran libcmocka-dev file
override CMAKE_OPTIONS += -DBUILD_TESTING=ON
endif
ifneq ($(filter package,$(MAKECMDGOALS)),)
DEBIAN_PACKAGES += $(if $(wildcard /etc/debian_version),dpkg-dev file)
endif

.PHONY: all demo test test-threads install package bench lint clean configure check-prefix
.NOTPARALLEL:

all: configure
	$(COMPILE)

demo: configure
	$(COMPILE) --target mpiexec halo
	$(BUILD)/bin/mpiexec -n 4 $(BUILD)/examples/halo

test: all
	ctest --test-dir $(BUILD) --output-on-failure --parallel $(TEST_JOBS)

test-threads: configure
	$(COMPILE) --target threaded_tests
	ctest --test-dir $(BUILD) --output-on-failure --parallel $(JOBS) --label-regex threaded

# Exported, so that the shell takes any prefix as text. The manifest may be root's.
export PREFIX
install: check-prefix configure
	$(COMPILE) --target product
	@rm -f $(BUILD)/install_manifest.txt
	cmake --install $(BUILD) --prefix "$$PREFIX"

package: configure
	$(COMPILE) --target product
	umask 022 && $(AS_OWNER) cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)

# PEERS names other MPIs, by prefix or by mpicc. The default is those on PATH.
bench: configure
	$(COMPILE) --target product
	bench/race.py $(BUILD) $(PEERS) --page docs/performance.md

lint: all
	scripts/lint $(BUILD)

clean:
	rm -rf build

# Each time, to find what has been installed since.
configure:
	@scripts/install-packages $(DEBIAN_PACKAGES)
	$(AS_OWNER) cmake --preset $(PRESET) $(CMAKE_OPTIONS)

check-prefix:
	@scripts/check-prefix "$$DESTDIR$$PREFIX"
