// cuRAND's Philox generator, from the machine's own library: at over 100 MB it is too large to
// ship.
#pragma once

#include <curand.h>

#include <memory>

namespace conform::gpu {

class CurandPhilox {
 public:
  // Throws a Failure, with CONFORM_UNAVAILABLE if the library is missing.
  explicit CurandPhilox(cudaStream_t stream);

  // None of these waits.
  void bits(void* out, size_t count) const;
  void uniform(void* out, size_t count) const;
  void normal(void* out, size_t count) const;

 private:
  std::unique_ptr<void, int (*)(void*)> library_;
  decltype(&curandGenerate) bits_;
  decltype(&curandGenerateUniform) uniform_;
  decltype(&curandGenerateNormal) normal_;
  std::unique_ptr<curandGenerator_st, decltype(&curandDestroyGenerator)> generator_;
};

}  // namespace conform::gpu
