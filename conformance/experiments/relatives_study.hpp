// From two related keys that have too much in common to a finding, where there is no oracle.
#pragma once

#include "conformance/experiments/lab.hpp"

namespace conform {

struct StudiedRelatives {
  Finding finding;
  bool has_seeds = false;            // whether its keys must start from seeds
  std::set<Feature> right_features;  // samplers that do not show it, as a step or as the witness

  // A fault of a sampler or of its state fails a case for each dtype, and one study does for all.
  [[nodiscard]] bool explains(const Relatives& others) const;
};

// Empty if the two have nothing in common when they are made again.
std::optional<StudiedRelatives> study_relatives(Lab& lab, const Relatives& pair);

}  // namespace conform
