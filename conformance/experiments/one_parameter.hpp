// From which values on one parameter makes a request fail.
#pragma once

#include "conformance/experiments/specimen.hpp"

namespace conform {

// A parameter, or a number that follows from two, such as the width of a range.
struct Quantity {
  Parameter parameter;
  std::string noun;  // "a `low`"

  static Quantity of(const Parameter& parameter);
};

// The specimen's request, with this value.
Request with_value(const Specimen& specimen, const Parameter& parameter,
                   const Parameter::Value& value);

// For one that is not at its default, with which the request passes. Notes one condition.
void shrink_quantity(Specimen& specimen, const Quantity& quantity);

// For a range of uniform, randint or the like. True if its conditions have been noted.
bool shrink_range(Specimen& specimen);

}  // namespace conform
