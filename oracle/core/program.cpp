#include "conform/oracle/program.hpp"

#include <stdexcept>

#include "conform/oracle/operation.hpp"

namespace conform {
namespace {

// What the plug-in ABI's arrays can hold, less a key's last dimension.
constexpr size_t kMaxValueRank = 15;

[[noreturn]] void reject(const std::string& kind, const std::string& name, const std::string& why) {
  throw std::invalid_argument(kind + " \"" + name + "\": " + why);
}

class TypeChecker {
 public:
  TypeChecker(const Profile& profile, const Program& program)
      : profile_(profile), program_(program) {}

  std::map<std::string, ValueType> check() {
    if (program_.steps.size() > kMaxSteps) {
      reject("step", program_.steps[kMaxSteps].name,
             "the program has more than the limit of " + std::to_string(kMaxSteps) + " steps");
    }
    for (const Program::Input& input : program_.inputs) add_input(input);
    for (const Program::Step& step : program_.steps) define("step", step.name, type_of(step));
    if (program_.outputs.empty()) throw std::invalid_argument("the program has no outputs");
    for (const std::string& output : program_.outputs) {
      if (!types_.contains(output)) reject("output", output, "no step or key input has this name");
      charge("output", output, types_.at(output).shape, output_elements_);
    }
    return std::move(types_);
  }

 private:
  void add_input(const Program::Input& input) {
    if (!input.key_shape) {
      require_new("input", input.name);
      values_.insert(input.name);
      return;
    }
    if (input.key_shape->empty() || input.key_shape->back() != profile_.key_width) {
      reject("input", input.name,
             "a key's last dimension must be " + std::to_string(profile_.key_width));
    }
    define("input", input.name, {profile_.key_dtype, *input.key_shape, true});
  }

  void require_new(const char* kind, const std::string& name) const {
    if (name.empty()) reject(kind, name, "a name cannot be empty");
    if (types_.contains(name) || values_.contains(name))
      reject(kind, name, "the name is used twice");
  }

  static void charge(const char* kind, const std::string& name, const Shape& shape, u64& total) {
    total += std::min(element_count(shape), kMaxProgramElements + 1);
    if (total > kMaxProgramElements) {
      reject(kind, name,
             "the program passes the limit of " + std::to_string(kMaxProgramElements) +
                 " elements here");
    }
  }

  void define(const char* kind, const std::string& name, ValueType type) {
    require_new(kind, name);
    if (type.shape.size() > kMaxValueRank) {
      reject(kind, name, "it has more than " + std::to_string(kMaxValueRank) + " dimensions");
    }
    charge(kind, name, type.shape, elements_);
    types_.emplace(name, std::move(type));
  }

  [[nodiscard]] const Shape& key_shape(const Program::Step& step) const {
    const std::string operand = "its key \"" + step.key + "\" ";
    const auto found = types_.find(step.key);
    if (found != types_.end()) {
      if (!found->second.is_key) reject("step", step.name, operand + "is a sample, not a key");
      return found->second.shape;
    }
    if (values_.contains(step.key))
      reject("step", step.name, operand + "is a fold value, not a key");
    const bool later = std::any_of(program_.steps.begin(), program_.steps.end(),
                                   [&](const auto& other) { return other.name == step.key; });
    reject("step", step.name,
           operand + (later ? "does not come before it: the steps form a cycle or are out of order"
                            : "is not an input or a step"));
  }

  [[nodiscard]] ValueType type_of(const Program::Step& step) const {
    if (step.pick) {
      const Shape& shape = key_shape(step);
      if (shape.size() < 2) reject("step", step.name, "it picks from a single key, not a batch");
      if (*step.pick >= shape[0]) {
        reject("step", step.name,
               "it picks index " + std::to_string(*step.pick) + " of only " +
                   std::to_string(shape[0]));
      }
      return {profile_.key_dtype, Shape(shape.begin() + 1, shape.end()), true};
    }
    if (step.value_from && !values_.contains(*step.value_from)) {
      reject("step", step.name, "\"" + *step.value_from + "\" is not an input of type value");
    }
    // Validity and shapes depend on the key's shape alone.
    Call call = step.call;
    if (takes_key(call.op)) call.key.shape = key_shape(step);
    if (!profile_.features.contains(call.feature())) {
      reject("step", step.name, profile_.name + " has no " + name(call.feature()));
    }
    if (const auto reason = refusal(profile_, call)) {
      const std::string shapes = " (the key has shape " + shape_text(call.key.shape) +
                                 ", and the output " + shape_text(call.shape) + ")";
      reject("step", step.name, *reason + (draws(call.op) ? shapes : ""));
    }
    // With no contract, a backend may take wider bounds or scales than it must.
    const auto& has_meaning = operation(call.op).has_meaning;
    const bool is_wide =
        !profile_.has_oracle() && call.op <= kOps.back() && (!has_meaning || has_meaning(call));
    if (!is_wide && !profile_.in_scope(call)) {
      std::string which;
      for (const Parameter& parameter : operation(call.op).parameters)
        which += parameter.name + ", ";
      reject(
          "step", step.name,
          "its " + which + "dtype and size are together outside the contract of " + profile_.name);
    }
    return {output_dtype(profile_, call), output_shape(profile_, call), step.gives_key()};
  }

  const Profile& profile_;
  const Program& program_;
  std::map<std::string, ValueType> types_;
  std::set<std::string> values_;
  u64 elements_ = 0;
  u64 output_elements_ = 0;
};

Array pick_key(const Array& keys, u64 index) {
  const Shape shape(keys.shape.begin() + 1, keys.shape.end());
  const u64 count = element_count(shape);
  Array picked = keys.slice({index * count, count});
  picked.shape = shape;
  return picked;
}

}  // namespace

std::set<Feature> Program::features() const {
  std::set<Feature> used;
  for (const Step& step : steps) {
    if (!step.pick) used.insert(step.call.feature());
  }
  return used;
}

std::map<std::string, ValueType> check_program(const Profile& profile, const Program& program) {
  return TypeChecker(profile, program).check();
}

void check_arguments(const Profile& profile, const Program& program, const Arguments& arguments) {
  for (const Program::Input& input : program.inputs) {
    if (input.key_shape) {
      const auto key = arguments.keys.find(input.name);
      if (key == arguments.keys.end() || key->second.shape != *input.key_shape ||
          key->second.dtype != profile.key_dtype) {
        reject("input", input.name,
               "it needs a " + name(profile.key_dtype) + " key of shape " +
                   shape_text(*input.key_shape));
      }
      continue;
    }
    const auto value = arguments.values.find(input.name);
    if (value == arguments.values.end() || !profile.fold_values.contain(value->second)) {
      reject("input", input.name,
             "it needs a value from " + decimal(profile.fold_values.min) + " to " +
                 decimal(profile.fold_values.max));
    }
  }
}

Call bind_step(const Program::Step& step, const std::map<std::string, Array>& values,
               const Arguments& arguments) {
  Call call = step.call;
  if (takes_key(call.op)) call.key = values.at(step.key);
  if (step.value_from) call.value = arguments.values.at(*step.value_from);
  return call;
}

std::map<std::string, Array> run_steps(const Program& program, const Arguments& arguments,
                                       const StepRunner& run) {
  std::map<std::string, Array> values = arguments.keys;
  for (const Program::Step& step : program.steps) {
    Array value = step.pick ? pick_key(values.at(step.key), *step.pick)
                            : run(step, bind_step(step, values, arguments));
    values[step.name] = std::move(value);
  }
  return values;
}

}  // namespace conform
