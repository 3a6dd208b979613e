# Short names for the CMake commands. See README.md.

JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
BUILD = cmake --build --preset release --parallel $(JOBS)
MAKEFLAGS += --no-print-directory

.PHONY: run test slow mutate build bench scoreboard vectors dist deb wheel clean configure

# Builds only the program and the CPU backend, and gates it.
run: configure
	$(BUILD) --target conform conform_backend_cpu
	build/bin/conform run --backend=cpu

# Some tests mostly wait for a time-out, so one more runs than there are cores.
test: build
	@.ci/packages test
	ctest --preset release --parallel $$(($(JOBS) + 1))

# What `make test` only samples or leaves out.
slow: build
	@.ci/packages test slurm
	CONFORM_SLOW_TESTS=1 ctest --preset release --parallel $(JOBS) -R '^(install|opencl|slurm|templates)_test$$'
	build/bin/conform selftest
	.ci/sanitize

# Gates every single-token change to the C template. MUTATE_FLAGS=--sample=50 tries only some.
mutate: configure
	@.ci/packages mutate
	$(BUILD) --target conform
	.ci/mutate $(MUTATE_FLAGS)

build: configure
	$(BUILD)

# Writes the committed golden vectors. A test holds the released ones to their values.
vectors: configure
	$(BUILD) --target conform
	build/bin/conform vectors generate --out=vectors/data

bench:
	@.ci/packages bench
	$(MAKE) configure CMAKE_FLAGS="$(CMAKE_FLAGS) -DCONFORM_BENCHMARKS=ON"
	$(BUILD) --target conform conform-bench conform_backend_random123
	python3 harness/backends/bench/ratios.py build

# Installs and gates the real libraries, and writes reports/published/. ROWS picks some by name.
scoreboard: build
	@.ci/packages scoreboard
	set -f; "$$(.ci/environments frameworks)/bin/python" -Bu harness/scoreboard/main.py $(ROWS)

# One relocatable archive, for a machine that has a GPU and nothing else.
dist:
	@.ci/packages bench
	$(MAKE) build CMAKE_FLAGS="$(CMAKE_FLAGS) -DCONFORM_BENCHMARKS=ON"
	cuda/dist/make-archive.sh build

deb: build
	@.ci/packages deb
	cd build && cpack -G DEB

# A wheel in dist/. auditwheel adds the shared libraries, and names the oldest glibc that will do.
wheel:
	@.ci/packages build wheel
	python3 -m venv build-wheel/tools
	build-wheel/tools/bin/pip install --quiet auditwheel build patchelf
	rm -rf build-wheel/*.whl
	CMAKE_ARGS="$(CMAKE_FLAGS)" CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) build-wheel/tools/bin/python \
	  -m build --wheel --outdir build-wheel --config-setting=build-dir=build-wheel
	PATH="$$PWD/build-wheel/tools/bin:$$PATH" auditwheel repair --wheel-dir dist build-wheel/*.whl

configure:
	@.ci/packages build
	cmake --preset release --log-level=NOTICE $(CMAKE_FLAGS)

clean:
	rm -rf build build-sanitize build-wheel dist
