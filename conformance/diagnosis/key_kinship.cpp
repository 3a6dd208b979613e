#include "conformance/diagnosis/key_kinship.hpp"

#include "conformance/compare/draw_laws.hpp"

namespace conform {
namespace {

bool is_of(const Finding& finding, const char* relation) {
  return finding.id.starts_with(std::string(relation) + "-");
}

// The operations that make the keys which have too much in common.
std::set<Op> makers_of(const Failure& failure) {
  const Finding& finding = *failure.finding;
  if (is_of(finding, kOfChildren)) return {Op::split, Op::fold_in};
  if (is_of(finding, kOfSplits) || finding.id == kDependentChildren ||
      finding.id == kDependentStreams || failure.grounds == kEqualKeys)
    return {Op::split};
  if (is_of(finding, kOfFolds)) return {Op::fold_in};
  if (is_of(finding, kOfSeeds) || finding.id == kDependentSeeds) return {Op::key};
  return {};
}

std::vector<Condition> conditions_on(const Finding& finding, Factor factor) {
  std::vector<Condition> found = finding.conditions;
  std::erase_if(found, [&](const Condition& one) { return one.factor != factor; });
  return found;
}

// Each needs other elements of a draw, or one needs certain children or numbers that are nothing to
// the other.
bool are_told_apart(const Finding& one, const Finding& other) {
  const auto elements = conditions_on(one, Factor::values);
  const auto others = conditions_on(other, Factor::values);
  return (!elements.empty() && !others.empty() && elements != others) ||
         (one.id != other.id &&
          one.needs_any({Factor::parameters}) != other.needs_any({Factor::parameters}));
}

}  // namespace

bool is_of_related_keys(const Failure& failure) {
  return failure.is_of_many_calls() && !failure.kind.is_program();
}

bool are_of_one_derivation(const Failure& related, const Failure& other) {
  const Finding& a = *related.finding;
  const Finding& b = *other.finding;
  const std::optional<DrawLaw> law = draw_law_of(other);
  if (is_of_related_keys(other) || (other.grounds == kNumbersClash && !b.conditions.empty())) {
    if (are_told_apart(a, b)) return false;
    if (a.id == b.id) return a.features == b.features;
  }
  if (a.id == kDependentStrangers)
    return a.op == b.op && (law || b.id == kWrongDistribution || is_of(b, kOfStrangers));
  if (is_of(a, kOfStrangers))
    return law ? *law <= DrawLaw::no_repeat && a.op == b.op
               : other.grounds == kNumbersClash && b.layer != Layer::key_derivation &&
                     a.features == b.features;
  if (is_of(a, kOfStates))
    return a.op == b.op && (other.grounds == kStateStands || is_of(b, kOfStates));
  if (a.id == kWrongDistribution) return law && a.op == b.op && !a.needs_any({Factor::parameters});
  const std::set<Op> makers = makers_of(other);
  return std::ranges::any_of(makers_of(related), [&](Op op) { return makers.contains(op); });
}

}  // namespace conform
