// Key programs as JSON: docs/programs.md.
#pragma once

#include "conform/oracle/program.hpp"
#include "vectors/encoding/call_json.hpp"
#include "vectors/golden/golden.hpp"

namespace conform {

inline constexpr int kProgramVersion = 1;

Json program_json(const Program& program);
std::string program_text(const Program& program);
// A key input with no shape is a single key of `key_width` words.
Program read_program(const Field& field, u64 key_width);
// One step's operation and parameters; those left out take their defaults. `members` are the
// others that the step may have.
Call read_step_call(const Field& step, std::vector<std::string> members);

Json arguments_json(const Arguments& arguments);
Arguments read_arguments(const Field& field, DType key_dtype);

// A program as a user keeps it: for any profile or for one, and with or without arguments and
// the answers to them.
struct ProgramFile {
  Program program;
  std::optional<std::string> profile;
  std::optional<Arguments> arguments;
  std::vector<Golden> expected;  // each `id` is an output's name
  std::optional<Program> after;  // compiled and run first, to fill a cache
};

// Throws InputError, naming the step, unless the program is valid in `profile`.
ProgramFile read_program_file(const Field& file, const Profile& profile);
Json program_file_json(const ProgramFile& file, const Profile& profile);
std::string program_file(const ProgramFile& file, const Profile& profile);

}  // namespace conform
