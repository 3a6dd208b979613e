# NVIDIA's installer does not put nvcc on PATH.
NVCC ?= $(or $(shell command -v nvcc),/usr/local/cuda/bin/nvcc)
# Machine code for this architecture, and PTX for newer ones.
ARCH ?= sm_75
NVCCFLAGS ?= -O2

# The contract says where each rounding happens, so the compiler may not fuse on its own.
# The static runtime lets the plug-in load where there is no driver, and say so.
backend.so: backend.cu $(wildcard *.h) conform/plugin.h
	$(NVCC) $(NVCCFLAGS) -std=c++17 -arch=$(ARCH) --fmad=false --cudart=static \
	  -Xcompiler=-fPIC,-fvisibility=hidden -shared -o $@ backend.cu
