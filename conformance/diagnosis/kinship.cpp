#include "conformance/diagnosis/kinship.hpp"

#include <numeric>

#include "conformance/compare/draw_laws.hpp"
#include "conformance/diagnosis/key_kinship.hpp"
#include "conformance/results/globs.hpp"

namespace conform {
namespace {

std::set<Factor> factors_in(const Finding& finding) {
  std::set<Factor> factors;
  for (const Condition& condition : finding.conditions) factors.insert(condition.factor);
  // One output may show a fault in few values where another shows it in many.
  factors.erase(Factor::values);
  return factors;
}

// Whether it says only how far off the values are, which many bugs have in common.
bool is_generic(const Finding& finding) {
  return finding.id == kUnrelated || finding.id == kInaccurate || finding.id == kLeftZero ||
         finding.id == kOutOfRange || finding.id == kMisreadParameter;
}

// Whether wrong values of the first operation would make those of the second wrong.
bool feeds(const Profile* profile, Op lower, Op upper) {
  if (gives_keys(lower) && gives_keys(upper)) return lower != Op::key && upper != Op::key;
  if (lower == Op::bits) return upper != Op::key;
  if (profile == nullptr || profile->family != "jax") return false;
  return lower == Op::split
             ? upper == Op::randint
             : lower == Op::uniform && draws(upper) && upper != Op::bits && upper != Op::randint;
}

// Whether both need the same view, variant or the like, and either they look the same or `narrow`
// needs all that `wide` does.
bool are_of_one_trait(const Finding& wide, const Finding& narrow) {
  constexpr std::array kTraits{Factor::key_view, Factor::output_view, Factor::variant,
                               Factor::replay,   Factor::windows,     Factor::program};
  const auto is_shared = [&](const Condition& one) {
    return std::ranges::count(narrow.conditions, one) > 0;
  };
  return std::ranges::any_of(wide.conditions,
                             [&](const Condition& one) {
                               return std::ranges::count(kTraits, one.factor) > 0 && is_shared(one);
                             }) &&
         ((wide.id == narrow.id && !is_generic(wide)) ||
          std::ranges::all_of(wide.conditions, [&](const Condition& one) {
            return is_shared(one) || !one.is_general();
          }));
}

// One slip in a formula gives many kinds of wrong value as its parameters vary.
bool are_of_one_formula(const Finding& one, const Finding& other) {
  const std::set parameters{Factor::parameters};
  const auto is_tiny = [](const Finding& finding) {
    return finding.id == kFlushed || std::ranges::any_of(finding.conditions, &Condition::is_tiny);
  };
  const bool one_is_flushed =
      (one.id == kFlushed || other.id == kFlushed) && is_tiny(one) != is_tiny(other);
  // Each is right in the dtypes in which the other is wrong, and they are wrong in different ways.
  const bool are_apart =
      one.id != other.id && !is_generic(one) && !is_generic(other) && !one.dtypes.empty() &&
      !other.dtypes.empty() &&
      std::ranges::none_of(one.dtypes, [&](DType dtype) { return other.dtypes.contains(dtype); });
  return one.op == other.op && !one_is_flushed && !are_apart && factors_in(other) == parameters &&
         (factors_in(one) == parameters || (one.conditions.empty() && one.id == kMisreadParameter));
}

// Where there is a counter, a fold's value is added to it, so a fault of the counter can seem to be
// one of the value.
bool are_of_one_counter(const Profile* profile, const Finding& one, const Finding& fold) {
  const auto factors = factors_in(one);
  const auto others = factors_in(fold);
  if (factors.contains(Factor::carry) && others.contains(Factor::carry)) return true;
  if (profile == nullptr || !profile->counter || fold.op != Op::fold_in || one.op != Op::split ||
      others.contains(Factor::keys))
    return false;
  return factors.contains(Factor::carry) ? fold.id != kMisreadParameter
                                         : factors.empty() || factors == std::set{Factor::key};
}

// A row of odd length leaves the next one unaligned, as an offset does.
bool are_of_one_alignment(const Finding& rows, const Finding& view) {
  return rows.id == view.id && rows.op == view.op && rows.dtypes == view.dtypes &&
         !is_generic(rows) && rows.needs_any({Factor::keys}) && rows.needs_any({Factor::tail}) &&
         view.needs_any({Factor::output_view}) &&
         view.needs_any({Factor::size}) == rows.needs_any({Factor::size});
}

// Whether the same words could be said of two unrelated bugs in two operations.
bool is_common(const Finding& finding) {
  return finding.layer == Layer::layout || finding.id == kConstant || finding.id == kNotFinite ||
         finding.text.empty();
}

// Of findings on the laws of a draw. Samplers share their stream, and have each their own formula.
bool are_of_one_draw(const Finding& a, const Finding& b) {
  const auto factors = factors_in(a);
  const auto others = factors_in(b);
  if (a.op == b.op)
    return (a.id == b.id && std::ranges::includes(others, factors)) || are_of_one_formula(a, b);
  const bool is_of_stream = a.id == kStreamRepeats || a.id == kNeverWritten ||
                            a.id == kDependentValues || a.id == kCoarse;
  return (a.id == b.id && is_of_stream && (factors == others || a.layer == Layer::layout)) ||
         (!a.where.empty() && a.where == b.where);
}

bool is_beside_outputs(const Finding& finding) {
  return finding.id == kWrongGradient || finding.id == kKeysCarryGradient ||
         finding.id == kCompilesAgain;
}

bool is_always_wrong(const Failure& failure) {
  return draw_law_of(failure) && failure.finding->conditions.empty();
}

// So many samplers that are wrong whatever they are asked have their fault in the bits that they
// share.
bool has_wrong_bits(const std::vector<const Failure*>& all) {
  constexpr size_t kFewestSamplers = 3;
  std::set<Op> ops;
  for (const Failure* failure : all) {
    if (is_always_wrong(*failure)) ops.insert(failure->finding->op);
  }
  return ops.size() >= kFewestSamplers;
}

}  // namespace

bool are_one_bug(const Profile* profile, const Failure& one, const Failure& other) {
  const Finding& a = *one.finding;
  const Finding& b = *other.finding;
  const auto factors = factors_in(a);
  const auto others = factors_in(b);
  // Each variant checks each operation's arguments for itself. Its condition comes first.
  if (one.is_disagreement() || other.is_disagreement())
    return one.grounds == other.grounds && a.op == b.op && !a.conditions.empty() &&
           !b.conditions.empty() && a.conditions.front() == b.conditions.front();
  if (is_beside_outputs(a) || is_beside_outputs(b)) return a.id == b.id && a.text == b.text;
  if (is_of_related_keys(one)) return are_of_one_derivation(one, other);
  if (is_of_related_keys(other)) return false;
  if (one.grounds == kEqualKeys && b.id.starts_with(kOfChildren) &&
      b.layer == Layer::key_derivation)
    return true;
  if (a.minimal == b.minimal && one.symptom == other.symptom && one.grounds == other.grounds)
    return true;
  const bool is_of_shape = !factors.empty() && !factors.contains(Factor::parameters);
  if ((is_of_shape && a.conditions == b.conditions) || are_of_one_trait(a, b)) return true;
  if (draw_law_of(one) && draw_law_of(other)) return are_of_one_draw(a, b);
  if (one.symptom != other.symptom || one.grounds_start() != other.grounds_start()) return false;
  if (are_of_one_formula(a, b) || are_of_one_counter(profile, a, b) || are_of_one_alignment(a, b))
    return true;
  // Two samplers that are inaccurate in one dtype share its rounding.
  if (a.id == kInaccurate && b.id == kInaccurate && !a.dtypes.empty() && a.dtypes == b.dtypes &&
      std::ranges::all_of(a.dtypes, [](DType dtype) { return width(dtype) == 16; }))
    return true;
  // A wrong range is what a caller most needs to hear of, so nothing may hide it.
  if ((a.id == kOutOfRange) != (b.id == kOutOfRange) && !is_of_shape && b.op == Op::randint)
    return false;
  if (a.id == b.id && (a.op == b.op || !is_generic(a)))
    return std::ranges::includes(others, factors) || (!is_generic(a) && !is_common(a));
  if (factors != others) return false;
  if (is_of_shape)
    return factors.contains(Factor::rank) || a.id == b.id || is_generic(a) || is_generic(b);
  return factors.empty() && is_generic(b) && feeds(profile, a.op, b.op) &&
         (draws(b.op) || a.id == b.id);
}

const std::multimap<std::string, std::string>& followers() {
  static const std::multimap<std::string, std::string> all{
      {"split-independence/distinct-children", "split-independence/*"},
      {"split-independence/distinct-children", "fold-in/equals-split"},
      {"split-independence/sibling-count", "fold-in/equals-split"},
      {"split-independence/sibling-count", "split-independence/sibling-count"},
      {"fold-in/distinct-values", "fold-in/*"},
      {"seeds/distinct", "seeds/*"},
      {"next-key/successive-draws", "next-key/*"},
      {"batching/vmap", "batching/isolation"},
      {"batching/trailing-ones", "batching/isolation"},
      // These draw from a batch of children.
      {"batching/vmap", "split-independence/*-statistics"},
      {"batching/trailing-ones", "split-independence/*-statistics"}};
  return all;
}

bool follows_from(const CaseResult& result, const CaseResult& root) {
  const Failure& failure = *result.failure;
  if (failure.symptom != Symptom::law_broken || root.failure->symptom != Symptom::law_broken)
    return false;
  // Experiments have told these apart.
  if (failure.finding && (result.rule == root.rule ||
                          (root.failure->finding && failure.grounds == root.failure->grounds)))
    return false;
  // A fault of one sampler says nothing of another.
  const auto sampler =
      result.feature && draws(result.feature->op) ? result.feature : failure.kind.feature;
  if (root.feature && draws(root.feature->op) && root.feature != sampler) return false;
  const auto [first, end] = followers().equal_range(root.rule);
  return std::any_of(first, end,
                     [&](const auto& one) { return glob_matches(one.second, result.rule); });
}

std::vector<std::vector<size_t>> group_by_bug(const RunResult& run,
                                              const std::vector<size_t>& cases) {
  // Of each finding, in the order in which they first come: a failure, and its group.
  std::vector<const Failure*> firsts;
  std::map<const Finding*, size_t> numbers;
  for (const size_t index : cases) {
    const Failure& failure = *run.cases[index].failure;
    if (numbers.try_emplace(failure.finding.get(), firsts.size()).second)
      firsts.push_back(&failure);
  }
  std::vector<size_t> group(firsts.size());
  std::iota(group.begin(), group.end(), 0);
  const Profile* profile = find_oracle_profile(run.profile);
  const bool are_bits_wrong = has_wrong_bits(firsts);
  for (size_t a = 0; a < firsts.size(); ++a) {
    for (size_t b = 0; b < firsts.size(); ++b) {
      if (are_one_bug(profile, *firsts[a], *firsts[b]) ||
          (are_bits_wrong && is_always_wrong(*firsts[a]) && is_always_wrong(*firsts[b])))
        std::ranges::replace(group, size_t{std::max(group[a], group[b])},
                             size_t{std::min(group[a], group[b])});
    }
  }
  std::vector<std::vector<size_t>> groups(firsts.size());
  for (const size_t index : cases)
    groups[group[numbers.at(run.cases[index].failure->finding.get())]].push_back(index);
  std::erase_if(groups, [](const auto& members) { return members.empty(); });
  return groups;
}

}  // namespace conform
