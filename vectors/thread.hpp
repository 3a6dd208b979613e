// Turns a stateful program into one with explicit keys (PRG-7, docs/programs.md).
#pragma once

#include "vectors/field.hpp"
#include "vectors/inputs.hpp"

namespace conform {

// How deeply calls and loops may nest.
inline constexpr size_t kMaxNesting = 64;

// A program file with arguments and expected values. It also holds the stateful source, and the
// threaded functions before their loops and calls are unrolled.
std::string thread_program(const Field& stateful, const Profile& profile);

// The stateful programs whose threaded forms are among the golden vectors.
std::vector<Named<std::string>> stateful_examples();

}  // namespace conform
