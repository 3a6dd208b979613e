// The ways in which code loses part of a seed or a fold value, so that two numbers become one.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "conform/oracle/dtype.hpp"

namespace conform {

struct Narrowing {
  std::string id;
  std::string text;
  std::function<Int(Int)> of;  // the simplest number that is taken for the same
};

// Those that take the two numbers for the same. One that loses more comes first, since the numbers
// that a finer one confuses would fit it too. `ignored` has the bits of a number of `bits` bits
// that were each seen to change nothing.
std::vector<Narrowing> narrowings_of(const std::string& noun, Int one, Int other, u64 ignored,
                                     int bits);

}  // namespace conform
