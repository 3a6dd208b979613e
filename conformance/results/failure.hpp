// How a case went wrong.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "conformance/backend/request.hpp"
#include "conformance/results/finding.hpp"
#include "conformance/results/relatives.hpp"

namespace conform {

// Before any cause is looked for.
enum class Symptom {
  wrong_values,
  law_broken,
  key_changed,
  wrote_outside,
  wrong_shape,
  accepted_invalid,
  refused_valid,
  error_reply,
  missing_operation,
  hidden_state,
  compiled_differs,
  crash,
  timeout,
  protocol_error,
  wrong_profile,
  unexpected_pass,
};

constexpr auto names_of(Symptom /*any*/) {
  return std::to_array<NameOf<Symptom>>({{Symptom::wrong_values, "wrong-values"},
                                         {Symptom::law_broken, "law-broken"},
                                         {Symptom::key_changed, "key-changed"},
                                         {Symptom::wrote_outside, "wrote-outside"},
                                         {Symptom::wrong_shape, "wrong-shape"},
                                         {Symptom::accepted_invalid, "accepted-invalid"},
                                         {Symptom::refused_valid, "refused-valid"},
                                         {Symptom::error_reply, "error-reply"},
                                         {Symptom::missing_operation, "missing-operation"},
                                         {Symptom::hidden_state, "hidden-state"},
                                         {Symptom::compiled_differs, "compiled-differs"},
                                         {Symptom::crash, "crash"},
                                         {Symptom::timeout, "timeout"},
                                         {Symptom::protocol_error, "protocol-error"},
                                         {Symptom::wrong_profile, "wrong-profile"},
                                         {Symptom::unexpected_pass, "unexpected-pass"}});
}

// Where and how a set of elements is wrong. Indices count within one key's stream.
struct Pattern {
  u64 wrong = 0;
  u64 stream_length = 0;
  u64 first_index = UINT64_MAX;
  u64 lanes = 0;    // bit n: some wrong index is n modulo 64
  u64 max_ulp = 0;  // the greatest distance from an accepted value, in steps of the dtype
  bool all_fill = true;
  bool all_zero = true;
  bool all_other_form = true;  // each is right for the other of fused and unfused
};

inline constexpr size_t kMapCells = 64;

struct Difference {
  u64 index = 0;  // the first wrong row-major position
  u64 wrong = 0;
  u64 compared = 0;
  std::string expected;  // bits, then values
  std::string actual;
  // A digit for each of up to kMapCells equal parts of the output: 0 is right, 9 is all wrong.
  std::string map;
};

// What the wrong values of a reply look like. Replies that look different have different causes.
enum class Look {
  unwritten,
  out_of_range,
  far,
  zero,
  close,
  unclear,  // too few bits to tell
};

constexpr auto names_of(Look /*any*/) {
  return std::to_array<NameOf<Look>>({{Look::unwritten, "unwritten"},
                                      {Look::out_of_range, "out-of-range"},
                                      {Look::far, "far"},
                                      {Look::zero, "zero"},
                                      {Look::close, "close"},
                                      {Look::unclear, "unclear"}});
}

struct Grade {
  Look look = Look::unclear;
  bool is_constant = false;  // the wrong values are all the same
  // The greatest error of a float, as a share of its sampler's span or std.
  double error = 0;
  std::string worst;     // that element
  bool is_fast = false;  // normals that conform in the class `fast`
};

// How one reply differs from the oracle's.
struct Evidence {
  Feature feature;
  bool batched = false;
  Pattern pattern;
  // A character for each known wrong implementation: it gives these bytes ('y'), it gives other
  // wrong bytes ('n'), or it is right here ('.').
  std::string hypotheses;
  std::optional<Trait> trait;  // one whose fields the request used
  Grade grade;
};

// The grounds of a failure, so that one fault is one cause under any number of rules.
inline constexpr const char* kOutOfItsRange = "out of range";
inline constexpr const char* kWrongFrequencies = "wrong frequencies";
inline constexpr const char* kRepeatsItself = "repeats itself";
inline constexpr const char* kSameForEachKey = "same for each key";
inline constexpr const char* kDependent = "dependent values";
inline constexpr const char* kTooFewBits = "too few bits";
inline constexpr const char* kUnlikeAlone = "unlike alone";
inline constexpr const char* kEqualKeys = "equal keys";
inline constexpr const char* kSiblingsMatter = "siblings matter";
inline constexpr const char* kUnlikeChild = "unlike the child";
inline constexpr const char* kStateStands = "state stands";
inline constexpr const char* kNoPermutation = "no permutation";
inline constexpr const char* kUnevenShuffle = "uneven shuffle";
inline constexpr const char* kNumbersClash = "numbers clash";
inline constexpr const char* kNewKeyCompiles = "new key compiles";
inline constexpr const char* kNewValueCompiles = "new value compiles";
inline constexpr const char* kNextKeyVaries = "next key varies";
// Two replies differ, and the oracle has nothing against either.
inline constexpr const char* kTwoWays = "two ways";
inline constexpr const char* kThreeForms = "three forms";
inline constexpr const char* kVariantAccepts = "variant accepts";
inline constexpr const char* kVariantRefuses = "variant refuses";

// Another seed or fold value than a request's, which gives the same key or a part of its stream.
struct Clash {
  Int number = 0;
  std::optional<Feature> sampler;  // in which that was seen, unless it was in the keys
  u64 length = 0;                  // of its draws
};

struct Failure {
  Symptom symptom = Symptom::law_broken;
  std::string message;
  std::string request;
  u64 elements = 0;
  std::optional<Difference> difference;
  std::optional<Evidence> evidence;
  std::string log;
  std::string program;  // the file of a shrunk program
  std::string saved;    // the command that runs it, once it is saved
  std::string diagnosis;
  std::string command;  // runs the case again
  RequestKind kind;     // of `request`; reports store its feature
  // Why the backend refused or failed, in its own words; why the contract refuses the call; or a
  // law that several rules test.
  std::string grounds;
  // `request` itself, one or the other. Reports store it as `whole_request`, and only for the
  // smallest case of a cause that has no finding.
  std::shared_ptr<const Request> sent;
  std::shared_ptr<const ProgramRequest> sent_program;
  std::string whole_request;
  // Reports store none of these four. `beside` is the call that a law compared `sent` with.
  std::optional<Clash> clash;
  std::shared_ptr<const Relatives> relatives;
  std::shared_ptr<const Cohort> cohort;
  std::shared_ptr<const Request> beside;
  bool each_is_allowed = false;      // of the replies that break a law. Reports do not store it
  std::shared_ptr<Finding> finding;  // shared by the failures that it explains

  // Then `request` is only the latest, and the fault need not be in it.
  [[nodiscard]] bool is_of_many_calls() const {
    return symptom == Symptom::law_broken && !difference && grounds.empty();
  }
  [[nodiscard]] bool is_disagreement() const {
    return grounds == kVariantAccepts || grounds == kVariantRefuses;
  }
  // The first words of the grounds, less their numbers: the rest tends to vary with the call.
  [[nodiscard]] std::string grounds_start() const;
};

}  // namespace conform
