// Says how the second value of a pair goes with the first, where there is no oracle.
#pragma once

#include <span>
#include <string>

#include "conform/oracle/dtype.hpp"

namespace conform {

struct ValuePair {
  // Each as the share of its distribution that lies below it.
  double first = 0;
  double second = 0;
  bool are_equal = false;
};

// A clause that is true far more often than chance would make it, or else nothing.
std::string identify_pairs(std::span<const ValuePair> pairs);

}  // namespace conform
