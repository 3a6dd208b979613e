// A failing request as it is made simpler, with what it has been shown to need.
#pragma once

#include "conformance/experiments/edits.hpp"
#include "conformance/experiments/lab.hpp"
#include "vectors/encoding/text.hpp"

namespace conform {

// A condition, and the test of whether another request meets it.
struct Need {
  Condition condition;
  std::function<bool(const Request&)> is_met;
};

inline bool meets(const Request& request, const std::vector<Need>& needs) {
  return std::ranges::all_of(needs, [&](const Need& need) { return need.is_met(request); });
}

class Specimen {
 public:
  // Tells a failure of this fault from one of another.
  using Sameness = std::function<bool(const Failure&)>;

  // `seen` is a failure of `request`. Each later request is put to `ask`, up to `tries` times.
  Specimen(Lab& lab, Ask ask, Request request, Observation seen, Sameness is_same, int tries = 1);

  const Profile& profile;
  Dice dice{"experiments", 0};
  // A bit for each word of a key that the fault needs as it is.
  u64 kept_words = 0;
  // Requests that meet one condition in different ways, and may go wrong in different ways.
  std::vector<Named<Request>> other_ways;

  [[nodiscard]] const Request& request() const { return request_; }
  [[nodiscard]] Call call() const { return request_.effective_call(); }
  [[nodiscard]] const Observation& seen() const { return seen_; }
  [[nodiscard]] u64 elements() const { return whole_output(profile, request_.call).count; }
  // The position of the first wrong element, or 0.
  [[nodiscard]] u64 first_wrong() const;
  // Whether each failure costs a new process, so that few can be afforded.
  [[nodiscard]] bool is_costly() const { return costs_a_restart(seen_.failure->symptom); }
  // Whether other keys could tell anything: they can be made, and not all of this one is needed.
  [[nodiscard]] bool has_other_keys() const;

  enum class Answer { fails, passes, unknown };
  Answer test(const Request& other) { return observe(other, nullptr); }
  // Becomes `other` if that fails.
  Answer adopt(const Request& other);
  // Where few values are wrong, this also takes other keys, and a longer draw.
  bool surely_passes(const Request& other);
  // In this way or another.
  bool fails_somehow(const Request& other) { return ask_(other).failure.has_value(); }
  // Whether the request fails and `other` does not, with other keys too. A fault that goes by
  // values can pass any one small change by chance.
  bool tells_apart(const Request& other);

  void note(Need need) { needs_.push_back(std::move(need)); }
  void note(Factor factor, std::string text, std::function<bool(const Request&)> is_met) {
    note({{factor, std::move(text)}, std::move(is_met)});
  }
  void note_example(Factor factor, std::string text, std::function<bool(const Request&)> is_met) {
    note({{factor, std::move(text), true}, std::move(is_met)});
  }
  [[nodiscard]] const std::vector<Need>& needs() const { return needs_; }

 private:
  Answer observe(const Request& other, Observation* kept);

  // With the keys of this turn. Empty if there are none to be had.
  std::optional<Request> with_other_keys(Request request, u64 turn);

  Lab& lab_;
  Ask ask_;
  Request request_;
  Observation seen_;
  Sameness is_same_;
  int tries_;
  std::vector<Need> needs_;
};

// The least number in (passes, fails] at which `fails_at` holds, if it holds from there on. Round
// numbers go first, since that is where limits are.
Int least_failing(Int passes, Int fails, const std::function<bool(Int)>& fails_at);

// The steps of shrinking, in their order. Each is in the file of its factor.
void drop_traits(Specimen& specimen);
void simplify_layout(Specimen& specimen);
void find_kept_words(Specimen& specimen);
void shrink_parameters(Specimen& specimen);
void shrink_counter(Specimen& specimen);
// `first_length` is a size of the last axis that failed earlier on.
void shrink_sizes(Specimen& specimen, u64 first_length);
void shrink_key(Specimen& specimen);

// True if it needs as many keys as each has elements or children.
bool note_square(Specimen& specimen);
// In words, if the first wrong row changes with another row's key.
std::optional<std::string> dependence_of_rows(Specimen specimen);

struct FeaturesNeeded {
  std::vector<std::string> conditions;  // such as "the dtype f16 or bf16"
  std::set<DType> right_dtypes;
  std::set<DType> wrong_dtypes;  // if any is right
};

enum class Vary { dtypes, operations_too };
// Changes nothing.
FeaturesNeeded features_needed(Specimen& specimen, Vary vary = Vary::operations_too);
// "normal or uniform-f16": an operation's name stands for all its dtypes, if none is right.
std::string features_text(const std::set<Feature>& wrong, const std::set<Feature>& right);

}  // namespace conform
