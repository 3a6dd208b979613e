// Says which elements of an output are wrong, where they have more in common than chance gives.
#pragma once

#include "conformance/diagnosis/wrong_elements.hpp"

namespace conform {

struct Location {
  // Each phrase completes "only where".
  std::vector<std::string> ranges;  // of indices or rows
  std::vector<std::string> lanes;
  std::optional<std::string> values;

  [[nodiscard]] std::vector<std::string> phrases() const;
};

// `wrong` holds, in order, all the wrong elements of these pieces.
Location locate_wrong(const Answered& answered, std::span<const JudgedOutput::Piece> pieces,
                      std::span<const WrongElement> wrong);

// The first wrong element of a call that differs from the answered one only in its keys.
struct Sighting {
  Call call;
  u64 position;
};

// Where one output has too few wrong elements to tell.
Location locate_sightings(const Answered& answered, std::span<const Sighting> sightings);

}  // namespace conform
