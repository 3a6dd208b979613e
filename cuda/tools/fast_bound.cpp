// conform-cuda-fast-bound: the share of the `fast` bound that a GPU's intrinsics really use.
#include <cstdio>
#include <numeric>
#include <vector>

#include "device/runtime.hpp"
#include "tools/sweep_kernels.hpp"
#include "tools/tool_main.hpp"

namespace conform::gpu {
namespace {

template <class Measure>
Worst worst_over_all_words(Measure measure, cudaStream_t stream) {
  constexpr Grid grid{.width = 4096, .height = 1, .threads = kMaxThreads};
  std::vector<Worst> slots(grid.width * grid.threads);
  const size_t bytes = slots.size() * sizeof(Worst);
  const DeviceMemory memory = allocate_on_device(bytes);
  check(enqueue(Sweep<Measure>{measure, static_cast<Worst*>(memory.get())}, grid, stream),
        "launching a sweep");
  copy_and_wait(slots.data(), memory.get(), bytes, cudaMemcpyDeviceToHost, stream);
  return std::accumulate(slots.begin(), slots.end(), Worst{0, 0}, worse_of);
}

bool measure_fast_bound(const std::string& device) {
  const Stream stream = create_stream();
  const Worst direction = worst_over_all_words(FastDirectionError{}, stream.get());
  const Worst radius = worst_over_all_words(FastRadiusShare{0}, stream.get());
  const Worst both = worst_over_all_words(FastRadiusShare{direction.value}, stream.get());

  std::printf("Share of the bound r*2^-19 + min(2^-10, 2^-20/r) used on %s\n", device.c_str());
  std::printf("  all 2^32 angle words:   %.4f of r*2^-19, at word %08x (error 2^%.2f)\n",
              direction.value / FastBound::relative, direction.word, std::log2(direction.value));
  std::printf("  all 2^32 radius words:  %.4f, at word %08x\n", radius.value, radius.word);
  std::printf("  ceiling for any pair:   %.4f, at radius word %08x\n", both.value, both.word);
  const bool holds = both.value <= 1;
  std::puts(holds ? "The bound holds for every pair of words."
                  : "The ceiling is above 1, so the bound is not shown to hold on this GPU.");
  return holds;
}

}  // namespace
}  // namespace conform::gpu

int main(int argc, char** argv) {
  return conform::gpu::tool_main("conform-cuda-fast-bound", argc, argv,
                                 conform::gpu::measure_fast_bound);
}
