// Compiles the kernels once for each SIMD target, by including itself.

// Keeps the key's xor off the critical path and interleaves the groups of lanes, which saves a
// quarter of Philox's time. As flags, these would stop clang-tidy. Before GCC 12, the pragma
// forgets the command line, so the two options that correctness needs are repeated.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__) && \
    !defined(HWY_TARGET_INCLUDE)
#pragma GCC optimize("no-tree-reassoc", "schedule-insns", "sched-pressure")
#pragma GCC optimize("fp-contract=off", "no-strict-aliasing")
#endif

#include "cpu/kernels.hpp"

// Each target costs seconds of compile time, and these have vectors of a fixed size.
#define HWY_DISABLED_TARGETS ~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_NEON | HWY_EMU128 | HWY_SCALAR)
#define HWY_COMPILE_ALL_ATTAINABLE

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include <hwy/highway.h>

#include "cpu/generators-inl.hpp"
#include "cpu/samplers-inl.hpp"

#if HWY_ONCE
namespace conform::backends::cpu {

#define CONFORM_TARGET(name, CHOOSE) \
  Target { name, CHOOSE(generator_for), CHOOSE(sampler_for) }

std::vector<Target> supported_targets() {
  const int64_t usable = hwy::SupportedTargets() & HWY_TARGETS;
  std::vector<Target> targets;
  if (usable & HWY_AVX3) targets.push_back(CONFORM_TARGET("avx512", HWY_CHOOSE_AVX3));
  if (usable & HWY_AVX2) targets.push_back(CONFORM_TARGET("avx2", HWY_CHOOSE_AVX2));
  if (usable & HWY_SSE4) targets.push_back(CONFORM_TARGET("sse4", HWY_CHOOSE_SSE4));
  if (usable & HWY_NEON) targets.push_back(CONFORM_TARGET("neon", HWY_CHOOSE_NEON));
  targets.push_back(CONFORM_TARGET("scalar", HWY_CHOOSE_FALLBACK));
  return targets;
}

}  // namespace conform::backends::cpu
#endif
