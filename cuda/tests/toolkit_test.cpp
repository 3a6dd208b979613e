// The host's side of the kernels, against the host functions in NVIDIA's own headers.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define QUALIFIERS static inline
#include <curand_philox4x32_x.h>

#include <random>

#include "catch.hpp"
#include "kernels/float_formats.hpp"
#include "kernels/philox.hpp"

namespace conform::gpu::testing {

TEST_CASE("Philox agrees with cuRAND's header") {
  std::mt19937 random(3);
  const auto word = [&] { return static_cast<uint32_t>(random()); };
  for (int sample = 0; sample < 1000; ++sample) {
    const uint2 key{word(), word()};
    const uint4 counter{word(), word(), word(), word()};
    const uint4 theirs = curand_Philox4x32_10(counter, key);
    const Words ours = philox(key.x, key.y, {counter.x, counter.y, counter.z, counter.w});
    REQUIRE(std::array{ours.w0, ours.w1, ours.w2, ours.w3} ==
            std::array{theirs.x, theirs.y, theirs.z, theirs.w});
  }
}

TEST_CASE("the host rounds to 16 bits as the conversions that the kernels call on a GPU") {
  int differences = 0;
  for (uint64_t bits = 0; bits <= UINT32_MAX; bits += 0x3000) {
    for (const uint32_t nearby : {low_half(bits) - 1, low_half(bits), low_half(bits) + 1}) {
      const auto x = same_bits<float>(nearby);
      differences += F16::encode(x) != __half_raw(__float2half_rn(x)).x;
      differences += BF16::encode(x) != __nv_bfloat16_raw(__float2bfloat16_rn(x)).x;
    }
  }
  CHECK(differences == 0);
}

}  // namespace conform::gpu::testing
