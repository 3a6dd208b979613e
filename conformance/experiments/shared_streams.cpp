#include "conformance/experiments/shared_streams.hpp"

#include "conformance/compare/dependence.hpp"
#include "conformance/compare/draw_laws.hpp"

namespace conform {

std::optional<bool> have_equal_draws(Lab& lab, const Call& one, const Call& other) {
  const auto first = lab.draw({one});
  const auto second = lab.draw({other});
  return first && second ? std::optional(*first == *second) : std::nullopt;
}

std::optional<std::pair<u64, u64>> shared_stretch(const Array& one, const Array& other,
                                                  Feature sampler) {
  const auto found = repeated_run({one, other}, values_beyond_chance(sampler));
  if (!found || found->first.draw == found->second.draw) return std::nullopt;
  std::pair at(found->first.index, found->second.index);
  while (at.first > 0 && at.second > 0 && one[at.first - 1] == other[at.second - 1])
    at = {at.first - 1, at.second - 1};
  return at;
}

std::optional<std::pair<u64, u64>> shared_stretch(Lab& lab, const Call& one, const Call& other) {
  const auto first = lab.draw({one});
  const auto second = lab.draw({other});
  return first && second ? shared_stretch(*first, *second, one.feature()) : std::nullopt;
}

}  // namespace conform
