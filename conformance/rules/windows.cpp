#include "conformance/rules/combinations.hpp"
#include "conformance/rules/families.hpp"
#include "conformance/rules/subject.hpp"

namespace conform::rules {
namespace {

constexpr u64 kHalfWindow = 300;

// Both ends of an output, both sides of each multiple of 2^27 up to 2^33, which takes in the
// limits in elements and in bytes for every width, and some places at random.
std::vector<Range> telling_windows(Dice& dice, u64 elements) {
  std::set<u64> centres{kHalfWindow, elements - kHalfWindow};
  for (u64 edge = u64{1} << 27; edge + kHalfWindow <= elements; edge += u64{1} << 27)
    centres.insert(edge);
  for (int i = 0; i < 16; ++i) centres.insert(kHalfWindow + dice.below(elements - 2 * kHalfWindow));
  std::vector<Range> all;
  all.reserve(centres.size());
  for (const u64 centre : centres) all.push_back({centre - kHalfWindow, 2 * kHalfWindow});
  return all;
}

void add_huge(Cases& cases, const Subject& subject, Extent extent) {
  const Profile& profile = cases.profile;
  const Array keys = Dice("", 0).keys(profile, extent.rows ? Shape{*extent.rows} : Shape{});
  if (!profile.in_scope(sized(profile, subject.plain, keys, extent))) return;
  cases.add(subject.feature, extent.name(),
            [call = subject.plain, extent](Probe& probe) {
              Request request{sized(probe, call, extent)};
              request.windows =
                  telling_windows(probe.dice, whole_output(probe.profile, request.call).count);
              probe.check(request);
            },
            {.tier = Tier::huge});
}

// Each size has a case of its own, so that a machine runs those that its memory allows.
void huge_window_cases(Cases& cases) {
  constexpr u64 kPast = 1029;
  for (const Subject& subject : subjects(cases.profile)) {
    const auto [op, dtype] = subject.feature;
    if (op == Op::fold_in || (is_signed(dtype) && !subject.main)) continue;
    const u64 words = op == Op::split ? cases.profile.key_width : 1;
    const u64 bytes = words * byte_size(output_dtype(cases.profile, subject.plain));
    const u64 limit = u64{1} << 32;
    for (const u64 length : std::set<u64>{limit / bytes, limit / 2 / words, limit / words, limit}) {
      add_huge(cases, subject, {length + kPast});
    }
    // Each row is short of 2^31, and their product is past 2^32.
    if (op != Op::split && (bytes <= 2 || subject.main))
      add_huge(cases, subject, {limit / 4 + kPast, 5});
  }
}

void window_cases(Cases& cases) {
  for (const Subject& subject : subjects(cases.profile)) {
    if (!subject.main || subject.feature == kFoldIn) continue;
    cases.add(subject.feature, kRows.name(), [call = subject.plain](Probe& probe) {
      Request request{sized(probe, call, kRows)};
      const Array whole = probe.get(request.call);
      request.windows = {{0, 3}, {61, 11}, {5, 1}, {whole.size() - 2, 2}};
      Array wanted(whole.dtype, {0});
      for (const Range& window : request.windows) wanted.append(whole.slice(window));
      probe.same("windows are those ranges of the whole output", wanted, probe.get(request));
    });
  }
}

}  // namespace

std::vector<Rule> windows() {
  return {
      {"windows/ranges",
       RuleKind::law,
       "Windows of an output are those ranges of the whole.",
       {"GEN-6"},
       window_cases,
       nullptr,
       Trait::windows},
      {"windows/huge",
       RuleKind::value,
       "Values are right on both sides of 2^31 and 2^32, in elements and in bytes.",
       {"GEN-6"},
       huge_window_cases,
       nullptr,
       Trait::windows},
      {"windows/combinations",
       RuleKind::value,
       "Windows are right at every size and rank, in batches, and across a carry.",
       {"GEN-6"},
       combination_cases(Trait::windows),
       nullptr,
       Trait::windows},
  };
}

}  // namespace conform::rules
