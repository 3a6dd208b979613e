// Stands in for the CUDA runtime and the compiled kernels, so that the host code of the plug-in
// `cuda` runs without a GPU. As on a real stream, no work happens until someone waits for it.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace conform::gpu::testing {

using Commands = std::vector<std::function<void()>>;

struct FakeRuntime {
  int driver_version = CUDART_VERSION;
  int device_count = 2;
  std::map<std::string, cudaError_t> failures;  // by function; each happens once

  cudaError_t last_error = cudaSuccess;
  int current_device = 0;
  int live_objects = 0;  // allocations, streams and graphs
  unsigned stream_flags = 0;
  bool capturing = false;
};

FakeRuntime& fake_runtime();

}  // namespace conform::gpu::testing
