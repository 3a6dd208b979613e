// Turns a backend's own answers into golden vectors: docs/vectors.md.
#pragma once

#include <variant>

#include "conformance/cases/probe.hpp"

namespace conform {

struct FreezePlan {
  std::vector<std::string> operations;
  // Each is empty for the usual ones.
  std::set<Int> seeds;
  std::set<Shape> shapes;
};

// A topic for each operation. Every call is made again in a new process, and the result is the
// failure if one goes wrong, or is answered in two ways.
std::variant<std::vector<Topic>, Failure> freeze(Backend& backend, const Profile& profile,
                                                 const FreezePlan& plan);

}  // namespace conform
