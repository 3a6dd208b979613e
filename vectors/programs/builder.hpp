// Makes programs in code: by hand for the rules, and at random.
#pragma once

#include "conform/oracle/program.hpp"
#include "vectors/inputs/dice.hpp"
#include "vectors/programs/shrink.hpp"

namespace conform {

// Each member returns the name of what it added.
class ProgramBuilder {
 public:
  explicit ProgramBuilder(const Profile& profile) : key_width_(profile.key_width) {}

  std::string key_input(const Shape& batch = {});
  std::string step(const std::string& key, Call call);
  std::string split(const std::string& key, std::int64_t num) {
    return step(key, split_call({}, num));
  }
  std::string pick(const std::string& key, u64 index);
  // Folds in a new input.
  std::string fold_input(const std::string& key);
  void output(const std::string& name) { program_.outputs.push_back(name); }

  [[nodiscard]] const Program& program() const { return program_; }

 private:
  std::string add(const std::string& kind, Program::Step step);

  u64 key_width_;
  Program program_;
};

// The call's key is the one input.
BoundProgram program_of_one_call(const Profile& profile, Call call);

// A valid program of about a dozen steps, from these features. It reuses keys on purpose, since
// that is where a compiler finds work to merge.
Program random_program(const Profile& profile, const std::set<Feature>& features, Dice& dice);

}  // namespace conform
