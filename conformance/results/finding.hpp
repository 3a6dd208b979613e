// What experiments on the backend showed about one failure.
#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "conform/oracle/call.hpp"
#include "vectors/encoding/names.hpp"

namespace conform {

// From the bottom up. `other` is for faults that are not in the arithmetic at all.
enum class Layer { block, key_derivation, bits, transform, layout, other };

constexpr auto names_of(Layer /*any*/) {
  return std::to_array<NameOf<Layer>>({{Layer::block, "block"},
                                       {Layer::key_derivation, "key derivation"},
                                       {Layer::bits, "bits"},
                                       {Layer::transform, "transform"},
                                       {Layer::layout, "layout"},
                                       {Layer::other, "other"}});
}

// A way in which requests differ.
enum class Factor {
  size,
  tail,
  keys,
  rank,
  key,
  values,
  carry,
  parameters,
  key_view,
  output_view,
  variant,
  replay,
  windows,
  program,
  history,
};

constexpr auto names_of(Factor /*any*/) {
  return std::to_array<NameOf<Factor>>({{Factor::size, "size"},
                                        {Factor::tail, "tail"},
                                        {Factor::keys, "keys"},
                                        {Factor::rank, "rank"},
                                        {Factor::key, "key"},
                                        {Factor::values, "values"},
                                        {Factor::carry, "carry"},
                                        {Factor::parameters, "parameters"},
                                        {Factor::key_view, "key view"},
                                        {Factor::output_view, "output view"},
                                        {Factor::variant, "variant"},
                                        {Factor::replay, "replay"},
                                        {Factor::windows, "windows"},
                                        {Factor::program, "program"},
                                        {Factor::history, "history"}});
}

// Something without which the minimal call passes.
struct Condition {
  Factor factor = Factor::size;
  std::string text;             // such as "16 keys or more"
  bool is_example = false;      // one request that happened to matter, and not a class of them
  bool is_tiny = false;         // a parameter near 0
  bool has_exceptions = false;  // a case of the same cause does not meet it

  [[nodiscard]] bool is_general() const {
    return !is_example && factor != Factor::rank && factor != Factor::values &&
           factor != Factor::key;
  }
  bool operator==(const Condition& other) const {
    return factor == other.factor && text == other.text && is_example == other.is_example;
  }
};

// The ids of findings that say only how far off the values are.
inline constexpr const char* kUnrelated = "wrong-values";
inline constexpr const char* kInaccurate = "last-places";
inline constexpr const char* kLeftZero = "left-zero";
inline constexpr const char* kOutOfRange = "out-of-range";
inline constexpr const char* kConstant = "constant";
inline constexpr const char* kWrongDistribution = "wrong-distribution";
// Those that grouping has a use for.
inline constexpr const char* kNeverWritten = "never-written";
inline constexpr const char* kStreamRepeats = "stream-repeats";
inline constexpr const char* kDependentValues = "dependent-values";
inline constexpr const char* kCoarse = "too-few-bits";
inline constexpr const char* kFlushed = "flushed";
inline constexpr const char* kNotFinite = "not-finite";
inline constexpr const char* kExcludedBound = "excluded-bound";
inline constexpr const char* kMisreadParameter = "misread-parameter";
// How the ids of findings on two related keys begin: by what relates them.
inline constexpr const char* kOfSplits = "split";
inline constexpr const char* kOfFolds = "fold";
inline constexpr const char* kOfChildren = "child";  // split and fold_in alike
inline constexpr const char* kOfSeeds = "seed";
inline constexpr const char* kOfStates = "state";
inline constexpr const char* kOfStrangers = "any-keys";
// How they end: by what the two have in common.
inline constexpr const char* kClash = "clash";
inline constexpr const char* kOverlap = "overlap";
inline constexpr const char* kCycle = "cycle";
inline constexpr const char* kCommutes = "commutes";
// Those on many.
inline constexpr const char* kDependentChildren = "dependent-children";
inline constexpr const char* kDependentStreams = "dependent-streams";  // of one pair
inline constexpr const char* kDependentStrangers = "dependent-strangers";
inline constexpr const char* kDependentSeeds = "dependent-seeds";
// Those on what a compiled program does beside giving its outputs.
inline constexpr const char* kWrongGradient = "wrong-gradient";
inline constexpr const char* kKeysCarryGradient = "keys-carry-gradient";
inline constexpr const char* kCompilesAgain = "compiles-again";
// Those of replies that depend on more than their request.
inline constexpr const char* kRace = "race";
inline constexpr const char* kHiddenState = "hidden-state";
// A call that has raced is sent so many times before it is taken to be right.
inline constexpr int kRepeatsInARace = 16;

struct Finding {
  std::string id;
  std::string text;   // what is wrong; empty if the symptom says all
  std::string where;  // in one output, if that is telling
  Layer layer = Layer::other;
  Op op = Op::key;
  std::vector<Condition> conditions;
  std::vector<std::string> features;  // its conditions on the operation and the dtype
  std::set<DType> dtypes;             // those that fail, if some of the operation's pass

  // Requests as JSON: the smallest that fails, and any that must go before it, or that it
  // clashes with.
  std::string minimal;
  std::string earlier;
  std::string summary;  // of `minimal`, for people
  std::string outcome;  // how it fails
  u64 elements = 0;

  // Two ways to make those requests again. Either may be empty.
  std::string command;
  std::string python;

  [[nodiscard]] std::vector<std::string> requests() const {
    return earlier.empty() ? std::vector{minimal} : std::vector{earlier, minimal};
  }
  [[nodiscard]] bool needs_any(std::initializer_list<Factor> factors) const {
    return std::ranges::any_of(conditions, [&](const Condition& condition) {
      return std::ranges::count(factors, condition.factor) > 0;
    });
  }
};

}  // namespace conform
