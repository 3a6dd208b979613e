// conform-cuda-bench: 2^28 elements of 32 bits from our kernels, from cuRAND and from cudaMemset.
#include <benchmark/benchmark.h>

#include <functional>
#include <iostream>
#include <optional>

#include "device/kernels.hpp"
#include "device/runtime.hpp"
#include "planning/launch_shape.hpp"
#include "planning/plan.hpp"
#include "tools/curand_philox.hpp"
#include "tools/speed_targets.hpp"
#include "tools/tool_main.hpp"

namespace conform::gpu {
namespace {

constexpr int64_t kElements = int64_t{1} << 28;
constexpr int64_t kBytes = 4 * kElements;

using Event = Owned<cudaEvent_t, cudaEventDestroy>;
using Work = std::function<void()>;

Event create_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event), "cudaEventCreate");
  return Event(event);
}

// Every contender fills the same buffer on the same stream.
class Bench {
 public:
  Bench() {
    const Key key{.seed = 42, .offset = 0};
    copy_and_wait(key_.get(), &key, sizeof key, cudaMemcpyHostToDevice, stream());
  }

  cudaStream_t stream() const { return stream_.get(); }
  void* out() const { return out_.get(); }
  const Rates& rates() const { return rates_; }

  // The launch that the plug-in makes for the same request.
  Work draw(conform_op op, Accuracy accuracy, const char* variant = nullptr) const {
    static constexpr int64_t two = 2;
    static constexpr int64_t one = 1;
    const conform_dtype dtype = op == CONFORM_OP_BITS ? CONFORM_U32 : CONFORM_F32;
    const conform_request request{.size = sizeof request,
                                  .op = op,
                                  .dtype = dtype,
                                  .key = {key_.get(), CONFORM_U64, 1, &two, &one},
                                  .out = {out(), dtype, 1, &kElements, &one},
                                  .high = 1,
                                  .std = 1,
                                  .variant = variant};
    return [this, launch = plan(request, accuracy).value()] {
      check(enqueue(launch, stream()), "launching a kernel");
    };
  }

  void add(const std::string& name, Work work) { contenders_.emplace_back(name, std::move(work)); }

  void run() {
    for (const auto& contender : contenders_) {
      benchmark::RegisterBenchmark(
          contender.first.c_str(),
          [&](benchmark::State& state) { measure(contender.first, contender.second, state); })
          ->UseManualTime()
          ->Unit(benchmark::kMicrosecond);
    }
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
  }

 private:
  // The untimed call pays for first use, and keeps the GPU busy while the timed one is enqueued,
  // so the events see no launch latency.
  double seconds_for(const Work& work) const {
    work();
    check(cudaEventRecord(start_.get(), stream()), "cudaEventRecord");
    work();
    check(cudaEventRecord(stop_.get(), stream()), "cudaEventRecord");
    check(cudaEventSynchronize(stop_.get()), "cudaEventSynchronize");
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()), "cudaEventElapsedTime");
    return milliseconds / 1e3;
  }

  // Google Benchmark calls this with growing counts; the last call is the one that it reports.
  void measure(const std::string& name, const Work& work, benchmark::State& state) {
    double total = 0;
    for ([[maybe_unused]] auto iteration : state) {
      const double seconds = seconds_for(work);
      state.SetIterationTime(seconds);
      total += seconds;
    }
    state.SetBytesProcessed(state.iterations() * kBytes);
    state.SetItemsProcessed(state.iterations() * kElements);
    rates_[name] = static_cast<double>(state.iterations() * kBytes) / total;
  }

  Stream stream_ = create_stream();
  Event start_ = create_event();
  Event stop_ = create_event();
  DeviceMemory key_ = allocate_on_device(sizeof(Key));
  DeviceMemory out_ = allocate_on_device(kBytes);
  std::vector<std::pair<std::string, Work>> contenders_;
  Rates rates_;
};

std::optional<CurandPhilox> load_curand(cudaStream_t stream) {
  try {
    return CurandPhilox(stream);
  } catch (const Failure& failure) {
    if (failure.status() != CONFORM_UNAVAILABLE) throw;
    std::cout << "cuRAND is skipped: " << failure.what() << '\n';
    return std::nullopt;
  }
}

bool measure_speed(const std::string& device) {
  benchmark::AddCustomContext("gpu", device);
  Bench bench;
  bench.add("cuda/memset", [&] {
    check(cudaMemsetAsync(bench.out(), 0xa5, kBytes, bench.stream()), "cudaMemsetAsync");
  });
  bench.add("conform/bits", bench.draw(CONFORM_OP_BITS, Accuracy::strict));
  bench.add("conform/uniform", bench.draw(CONFORM_OP_UNIFORM, Accuracy::strict));
  bench.add("conform/normal-strict", bench.draw(CONFORM_OP_NORMAL, Accuracy::strict));
  bench.add("conform/normal-fast", bench.draw(CONFORM_OP_NORMAL, Accuracy::fast));
  const std::optional<CurandPhilox> curand = load_curand(bench.stream());
  if (curand) {
    bench.add("curand/bits", [&] { curand->bits(bench.out(), kElements); });
    bench.add("curand/uniform", [&] { curand->uniform(bench.out(), kElements); });
    bench.add("curand/normal", [&] { curand->normal(bench.out(), kElements); });
  }
  // These show whether another launch shape should be the default.
  for (const LaunchShape& shape : launch_shapes().subspan(1)) {
    bench.add(std::string("variant/uniform/") + shape.name,
              bench.draw(CONFORM_OP_UNIFORM, Accuracy::strict, shape.name));
  }
  bench.run();
  std::cout << '\n';
  return report_speed_targets(bench.rates(), std::cout);
}

}  // namespace
}  // namespace conform::gpu

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  return conform::gpu::tool_main("conform-cuda-bench", argc, argv, conform::gpu::measure_speed);
}
