// What one case came to.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "conformance/results/failure.hpp"
#include "conformance/results/selection.hpp"

namespace conform {

enum class Outcome { pass, fail, crash, timeout, protocol_error, skipped, known_failure, not_run };

constexpr auto names_of(Outcome /*any*/) {
  return std::to_array<NameOf<Outcome>>({{Outcome::pass, "pass"},
                                         {Outcome::fail, "fail"},
                                         {Outcome::crash, "crash"},
                                         {Outcome::timeout, "timeout"},
                                         {Outcome::protocol_error, "protocol-error"},
                                         {Outcome::skipped, "skipped"},
                                         {Outcome::known_failure, "known-failure"},
                                         {Outcome::not_run, "not-run"}});
}

constexpr bool is_failure(Outcome outcome) {
  return outcome >= Outcome::fail && outcome <= Outcome::protocol_error;
}
constexpr bool is_loss(Outcome outcome) { return is_failure(outcome) && outcome != Outcome::fail; }

// Why a case was skipped.
enum class Skip {
  missing_feature,
  missing_trait,
  narrow_seeds,
  uncounted_compilations,
  no_batching,
  declined,
  refused_argument,
  spared_shape,
  out_of_memory,
  not_recorded,
  set_aside,
};

constexpr auto names_of(Skip /*any*/) {
  return std::to_array<NameOf<Skip>>({{Skip::missing_feature, "missing-feature"},
                                      {Skip::missing_trait, "missing-trait"},
                                      {Skip::narrow_seeds, "narrow-seeds"},
                                      {Skip::uncounted_compilations, "uncounted-compilations"},
                                      {Skip::no_batching, "no-batching"},
                                      {Skip::declined, "declined"},
                                      {Skip::refused_argument, "refused-argument"},
                                      {Skip::spared_shape, "spared-shape"},
                                      {Skip::out_of_memory, "out-of-memory"},
                                      {Skip::not_recorded, "not-recorded"},
                                      {Skip::set_aside, "set-aside"}});
}

// What a case was skipped for, where a backend lacks something.
using Lack = std::variant<std::monostate, Feature, Trait>;

std::string name(const Lack& lack);

// Errors of standard normals, as shares of their bound.
struct NormalErrors {
  static constexpr size_t kBins = 20;

  DType dtype = DType::f32;
  double worst = 0;
  std::string where;
  std::vector<u64> histogram;  // kBins equal bins up to the bound, and one for all beyond it
};

NormalErrors combined(NormalErrors all, const NormalErrors& more);

struct CaseResult {
  std::string id;
  std::string rule;
  Outcome outcome = Outcome::not_run;
  std::string reason;       // why it was skipped, waived or not run
  std::string observation;  // reported, and not judged
  u64 compared = 0;
  double seconds = 0;
  std::optional<Fusing> fusing;  // where the two forms of uniform could be told apart
  std::optional<NormalErrors> normal_errors;
  std::optional<Failure> failure;
  Tier tier = Tier::quick;
  std::optional<Skip> skip;
  Lack lacks;
  std::optional<Feature> feature;  // the one that it tests, if it tests one
};

}  // namespace conform
