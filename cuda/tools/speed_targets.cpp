#include "tools/speed_targets.hpp"

#include <array>
#include <iomanip>

namespace conform::gpu {
namespace {

struct SpeedTarget {
  const char* ours;
  const char* baseline;
  double least_ratio;
};

constexpr std::array<SpeedTarget, 5> kSpeedTargets{{
    {"conform/bits", "curand/bits", 1},
    {"conform/uniform", "curand/uniform", 1},
    {"conform/normal-strict", "curand/normal", 1},
    {"conform/normal-fast", "curand/normal", 1},
    {"conform/uniform", "cuda/memset", 0.85},
}};

}  // namespace

bool report_speed_targets(const Rates& rates, std::ostream& out) {
  bool none_missed = true;
  for (const auto& [ours, baseline, least_ratio] : kSpeedTargets) {
    out << ours << " against " << baseline << ": ";
    if (!rates.contains(ours) || !rates.contains(baseline)) {
      out << "skipped, " << (rates.contains(ours) ? baseline : ours) << " did not run\n";
      continue;
    }
    const double ratio = rates.at(ours) / rates.at(baseline);
    const bool met = ratio >= least_ratio;
    out << std::fixed << std::setprecision(3) << ratio << ", target " << least_ratio << ", "
        << (met ? "met" : "MISSED") << '\n';
    none_missed = none_missed && met;
  }
  return none_missed;
}

}  // namespace conform::gpu
