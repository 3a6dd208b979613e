#include "tools/curand_philox.hpp"

#include <dlfcn.h>

#include <string>

#include "planning/failure.hpp"

namespace conform::gpu {
namespace {

// cuRAND registers exit handlers, so it stays mapped once loaded.
void* open_curand() {
  const std::string file = "libcurand.so." + std::to_string(CURAND_VER_MAJOR);
  for (const std::string& path : {file, "/usr/local/cuda/lib64/" + file}) {
    if (void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_NODELETE)) return library;
  }
  throw Failure(CONFORM_UNAVAILABLE, file + " did not load; add its folder to LD_LIBRARY_PATH");
}

template <class Function>
Function* curand_symbol(void* library, const char* name) {
  void* address = dlsym(library, name);
  if (address == nullptr) {
    throw Failure(CONFORM_UNAVAILABLE, std::string("cuRAND lacks ") + name + "; reinstall it");
  }
  return reinterpret_cast<Function*>(address);
}

void check_curand(curandStatus_t status, const char* call) {
  if (status == CURAND_STATUS_SUCCESS) return;
  throw Failure(CONFORM_ERROR, std::string(call) + " failed with curandStatus " +
                                   std::to_string(status) + "; see curand.h");
}

}  // namespace

#define CONFORM_CURAND(name) curand_symbol<decltype(name)>(library_.get(), #name)

CurandPhilox::CurandPhilox(cudaStream_t stream)
    : library_(open_curand(), dlclose),
      bits_(CONFORM_CURAND(curandGenerate)),
      uniform_(CONFORM_CURAND(curandGenerateUniform)),
      normal_(CONFORM_CURAND(curandGenerateNormal)),
      generator_(nullptr, CONFORM_CURAND(curandDestroyGenerator)) {
  curandGenerator_t generator = nullptr;
  check_curand(CONFORM_CURAND(curandCreateGenerator)(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10),
               "curandCreateGenerator");
  generator_.reset(generator);
  check_curand(CONFORM_CURAND(curandSetStream)(generator, stream), "curandSetStream");
}

#undef CONFORM_CURAND

void CurandPhilox::bits(void* out, size_t count) const {
  check_curand(bits_(generator_.get(), static_cast<unsigned*>(out), count), "curandGenerate");
}

void CurandPhilox::uniform(void* out, size_t count) const {
  check_curand(uniform_(generator_.get(), static_cast<float*>(out), count),
               "curandGenerateUniform");
}

void CurandPhilox::normal(void* out, size_t count) const {
  check_curand(normal_(generator_.get(), static_cast<float*>(out), count, 0, 1),
               "curandGenerateNormal");
}

}  // namespace conform::gpu
