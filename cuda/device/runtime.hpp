// The CUDA runtime with exceptions and owners.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <string>
#include <type_traits>

namespace conform::gpu {

// Throws a Failure that names `call`, unless it succeeded. The runtime's record of the error is
// cleared, so a later call is not blamed for it.
void check(cudaError_t result, const char* call);

// For destructors, which cannot throw: a failure goes to stderr, the backend's log.
void log_failure(cudaError_t result, const char* call);

template <auto destroy>
struct Destroyer {
  template <class Handle>
  void operator()(Handle handle) const {
    log_failure(destroy(handle), "releasing a CUDA resource");
  }
};

template <class Handle, auto destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<destroy>>;

using Stream = Owned<cudaStream_t, cudaStreamDestroy>;
using DeviceMemory = Owned<void*, cudaFree>;

// Makes the device current and describes it. Throws a Failure with CONFORM_UNAVAILABLE that says
// whether the driver or the device is missing.
std::string select_device(int ordinal);

// Non-blocking: the default stream never orders its work.
Stream create_stream();

// Throws a Failure with CONFORM_OUT_OF_MEMORY when the device is short.
DeviceMemory allocate_on_device(size_t bytes);

// Ordered on `stream`, and complete on return.
void copy_and_wait(void* target, const void* source, size_t bytes, cudaMemcpyKind kind,
                   cudaStream_t stream);

}  // namespace conform::gpu
