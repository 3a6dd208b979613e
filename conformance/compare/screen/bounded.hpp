// The screen for outputs that must be near a real number.
#pragma once

#include "conformance/compare/compare.hpp"

namespace conform {

// Errors as shares of their bounds, in the bins of a NormalErrors.
struct Shares {
  float worst = 0;
  u64 position = 0;
  std::array<u32, NormalErrors::kBins + 1> histogram{};
};

// `output` is the call's whole output, and `range` is at most a piece of it.
class BoundedScreen {
 public:
  static bool serves(const Profile& profile, const Call& call);
  // The arguments must outlive it.
  BoundedScreen(const Profile& profile, const Call& call, NormalClass normal)
      : profile_(&profile), call_(&call), normal_(normal) {}

  // The positions of the elements that it cannot vouch for. The oracle accepts all others.
  [[nodiscard]] std::vector<u64> doubts(Range range, const Array& output) const;
  // For counting the wrong elements of an output that has failed: each interval is only a value
  // that the screen estimates. `near` gets the positions of the elements that may be right even so.
  [[nodiscard]] Expectation rough(Range range, const Array& output, std::vector<u64>& near) const;
  // For standard normals of f32.
  [[nodiscard]] Shares shares(Range range, const Array& output) const;

 private:
  [[nodiscard]] bool is_scaled() const;

  const Profile* profile_;
  const Call* call_;
  NormalClass normal_;
};

}  // namespace conform
