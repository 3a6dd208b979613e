// Key programs: several operations joined by their keys (docs/programs.md).
#pragma once

#include <map>

#include "conform/oracle/profile.hpp"

namespace conform {

inline constexpr size_t kMaxSteps = 100'000;
// Of all inputs and step results together, so that time and memory stay bounded.
inline constexpr u64 kMaxProgramElements = u64{1} << 24;

struct Program {
  // A key of this shape, or else a fold value.
  struct Input {
    std::string name;
    std::optional<Shape> key_shape;

    bool operator==(const Input&) const = default;
  };

  struct Step {
    std::string name;
    std::string key;          // an input or an earlier step; empty for `key`
    Call call;                // with no key of its own
    std::optional<u64> pick;  // in place of the call: this index of the first batch dimension
    std::optional<std::string> value_from;  // fold_in: the input that gives the value
    bool reuses_key = false;                // on purpose, so lint says nothing

    [[nodiscard]] bool gives_key() const { return pick || !is_sampler(call.op); }
    bool operator==(const Step&) const = default;
  };

  std::vector<Input> inputs;
  std::vector<Step> steps;
  std::vector<std::string> outputs;

  [[nodiscard]] std::set<Feature> features() const;
  bool operator==(const Program&) const = default;
};

struct Arguments {
  std::map<std::string, Array> keys;
  std::map<std::string, Int> values;
};

struct ValueType {
  DType dtype = DType::u8;
  Shape shape;
  bool is_key = false;
};

// The type of each key input and step. Throws std::invalid_argument, naming the step, if the
// program is cyclic, dangling, mistyped, oversized, or has a call that the profile refuses.
std::map<std::string, ValueType> check_program(const Profile& profile, const Program& program);
void check_arguments(const Profile& profile, const Program& program, const Arguments& arguments);

// Runs a checked program a step at a time (PRG-1), and returns every key input and step's value.
using StepRunner = std::function<Array(const Program::Step&, const Call&)>;
std::map<std::string, Array> run_steps(const Program& program, const Arguments& arguments,
                                       const StepRunner& run);

// The step's call, given the values that run_steps returned.
Call bind_step(const Program::Step& step, const std::map<std::string, Array>& values,
               const Arguments& arguments);

}  // namespace conform
