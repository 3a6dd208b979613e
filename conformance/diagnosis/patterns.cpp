#include "conformance/diagnosis/patterns.hpp"

#include <fmt/format.h>

namespace conform {
namespace {

// Beyond this, values are wrong and not just inaccurate.
constexpr u64 kMostUlps = 64;
constexpr u64 kMostNarrowUlps = 4;

// What the failures have in common.
Pattern combine(const std::vector<const Failure*>& failures) {
  Pattern all;
  for (const Failure* failure : failures) {
    const Pattern& one = failure->evidence->pattern;
    const auto [op, dtype] = failure->evidence->feature;
    const bool close = operation(op).accuracy != Accuracy::exact &&
                       one.max_ulp <= (width(dtype) == 16 ? kMostNarrowUlps : kMostUlps);
    all.max_ulp = std::max(all.max_ulp, close ? one.max_ulp : UINT64_MAX);
    all.all_fill &= one.all_fill;
    all.all_zero &= one.all_zero;
    all.all_other_form &= one.all_other_form;
  }
  return all;
}

using DTypesByOp = std::map<Op, std::set<DType>>;

DTypesByOp features_in(const std::vector<const Failure*>& failures) {
  DTypesByOp seen;
  for (const Failure* failure : failures) {
    if (const auto feature = failure->kind.feature) seen[feature->op].insert(feature->dtype);
  }
  return seen;
}

template <class Range>
std::vector<std::string> names_in(const Range& values) {
  std::vector<std::string> names;
  for (const auto value : values) names.push_back(name(value));
  return names;
}

}  // namespace

std::string scope_text(const std::vector<const Failure*>& failures) {
  std::vector<std::string> parts;
  for (const auto& [op, dtypes] : features_in(failures)) {
    parts.push_back(gives_keys(op) || dtypes.size() == operation(op).dtypes.size()
                        ? name(op)
                        : fmt::format("{} ({})", name(op), fmt::join(names_in(dtypes), ", ")));
  }
  return fmt::format("in {}", fmt::join(parts, ", "));
}

Cause describe_pattern(const std::vector<const Failure*>& failures) {
  const Pattern all = combine(failures);
  if (all.all_fill)
    return {.id = kNeverWritten, .text = "elements were never written", .layer = Layer::layout};
  if (all.all_zero) return {.id = kLeftZero, .text = "elements are zero"};
  if (all.all_other_form)
    return {.id = "mixed-fusing",
            .text = "one call mixes the fused and the unfused form",
            .layer = Layer::transform};
  if (all.max_ulp > kMostUlps) return {.id = kUnrelated, .text = "values are wrong"};
  return {.id = kInaccurate,
          .text = fmt::format("values are off by at most {} ulp", all.max_ulp),
          .layer = Layer::transform};
}

}  // namespace conform
