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

}  // namespace conform
