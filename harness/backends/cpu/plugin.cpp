// The `cpu` backend: SIMD kernels chosen at run time, on as many threads as a job is worth.
#include <algorithm>
#include <array>
#include <string>
#include <thread>
#include <vector>

#include "cpu/kernels.hpp"
#include "cpu/tiles.hpp"
#include "frontend/engine.hpp"
#include "frontend/refusal.hpp"

namespace conform::backends::cpu {
namespace {

// Starting a thread costs about as much as a hundred of the cheapest tiles.
constexpr uint64_t kTilesWorthAThread = 256;

struct Variant {
  std::string name;
  Target target;
  uint64_t threads;
  uint64_t least_tiles_per_thread;
};

// A `threads-N` variant divides any job of N tiles, so that modest cases reach the seams too.
std::vector<Variant> make_variants(const std::vector<Target>& targets, unsigned cores) {
  std::vector<unsigned> thread_counts = {1, 2, 3};
  if (cores > thread_counts.back()) thread_counts.push_back(cores);
  std::vector<Variant> variants;
  variants.reserve(targets.size() + thread_counts.size());
  for (const Target& target : targets) {
    variants.push_back({target.name, target, cores, kTilesWorthAThread});
  }
  for (const unsigned threads : thread_counts) {
    variants.push_back({"threads-" + std::to_string(threads), targets.front(), threads, 1});
  }
  return variants;
}

void fill_in_parallel(const Tiles& tiles, const Variant& variant) {
  const uint64_t threads =
      std::clamp<uint64_t>(tiles.count() / variant.least_tiles_per_thread, 1, variant.threads);
  const auto fill_share = [&](uint64_t share) {
    tiles.fill(tiles.count() * share / threads, tiles.count() * (share + 1) / threads);
  };
  std::vector<std::jthread> helpers;
  helpers.reserve(threads - 1);
  for (uint64_t share = 1; share < threads; ++share) helpers.emplace_back(fill_share, share);
  fill_share(0);
}

class SimdEngine final : public Engine {
 public:
  explicit SimdEngine(Profile profile)
      : variants_(
            make_variants(supported_targets(), std::max(std::thread::hardware_concurrency(), 1U))),
        offer_{"cpu", profile, operations_of(profile)} {
    if (profile != Profile::kTorchPhilox) {
      std::erase_if(offer_.ops, [](const conform_support& support) {
        return support.op == CONFORM_OP_RANDINT || support.op == CONFORM_OP_BERNOULLI;
      });
    }
    for (const Variant& variant : variants_) offer_.variants.push_back(variant.name.c_str());
  }

  const Offer& offer() const override { return offer_; }

  void run(const Job& job) const override {
    const Variant& variant = variants_[job.variant.value_or(0)];
    if (job.op == CONFORM_OP_KEY) return write_key(variant.target, job);
    fill_in_parallel(Tiles(offer_.profile, variant.target, job), variant);
  }

 private:
  void write_key(const Target& target, const Job& job) const {
    Walk out(job.layout.out, 0);
    if (offer_.profile == Profile::kTorchPhilox) return out.put(Key{job.seed, 0});
    alignas(uint64_t) std::array<uint32_t, 2 * kBlockStep> words = {
        static_cast<uint32_t>(job.seed >> 32), static_cast<uint32_t>(job.seed)};
    if (offer_.profile == Profile::kJaxPhilox) {
      target.generator(Stream::kPhiloxPairs).run(0, job.seed, kBlockStep, words.data());
    }
    out.put(std::array{words[0], words[1]});
  }

  std::vector<Variant> variants_;
  Offer offer_;
};

std::unique_ptr<Engine> make_engine(std::string_view name) {
  if (name == "laws" || profile_named(name) == Profile::kJaxLegacy) {
    throw Refusal(CONFORM_UNSUPPORTED, "cpu does not serve the profile '" + std::string(name) +
                                           "'; use --backend=random123 for it");
  }
  return std::make_unique<SimdEngine>(profile_named(name));
}

}  // namespace
}  // namespace conform::backends::cpu

const conform_plugin* conform_get_plugin() {
  return conform::backends::entry_points(conform::backends::cpu::make_engine);
}
