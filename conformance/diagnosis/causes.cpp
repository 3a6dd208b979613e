#include "conformance/diagnosis/causes.hpp"

#include <fmt/format.h>

#include "conformance/backend/request_json.hpp"
#include "conformance/compare/draw_laws.hpp"
#include "conformance/diagnosis/kinship.hpp"
#include "conformance/diagnosis/naming.hpp"
#include "conformance/diagnosis/patterns.hpp"
#include "vectors/encoding/json.hpp"
#include "vectors/encoding/text.hpp"

namespace conform {
namespace {

using Indices = std::vector<size_t>;

// A larger smallest case is worth a word, where no experiment has found a limit on the size.
constexpr u64 kUsualElements = 4096;
// Any fault may need a block or two in order to show.
constexpr u64 kUsualVector = 15;

// A wrong distribution is the fault of its sampler's formula, which no other sampler shares.
bool is_of_one_sampler(const CaseResult& result) {
  return result.feature &&
         (family_of(result.rule) == "distribution" || !result.failure->grounds.empty());
}

// Failures with one symptom are told apart by this.
std::string subgroup_of(const CaseResult& result) {
  const Failure& failure = *result.failure;
  if (failure.symptom != Symptom::law_broken) return failure.grounds_start();
  // These laws all ask for one element in draws of other lengths.
  if (result.feature && family_of(result.rule) == "sequential" && result.feature->op == Op::normal)
    return "sequential normal";
  if (!is_of_one_sampler(result)) return result.rule;
  return (failure.grounds.empty() ? result.rule : failure.grounds) + " " + name(result.feature->op);
}

Cause symptom_cause(const CaseResult& smallest) {
  const Failure& failure = *smallest.failure;
  Cause cause{.id = name(failure.symptom), .text = failure.message};
  switch (failure.symptom) {
    case Symptom::law_broken:
      if (is_of_one_sampler(smallest) && draws(smallest.feature->op) && !failure.is_disagreement())
        cause.text = name(*smallest.feature) + ": " + cause.text;
      break;
    case Symptom::key_changed:
      cause.text = "a call changes the key that it is given";
      break;
    case Symptom::hidden_state:
      cause.text = "hidden state: the call is right in a new process, and earlier ones spoil it";
      break;
    case Symptom::unexpected_pass:
      cause.text = "cases that are listed as known failures pass; remove or narrow their entries";
      break;
    case Symptom::wrote_outside:
    case Symptom::wrong_shape:
      cause.layer = Layer::layout;
      break;
    default:
      break;
  }
  return cause;
}

// Or else it is of two operations, and its request has only one.
bool is_of_its_request(const Failure& failure) {
  return failure.grounds != kNumbersClash && failure.grounds != kUnlikeChild &&
         !failure.is_of_many_calls();
}

bool has_wrong_values(const Failure& failure) {
  return failure.symptom == Symptom::wrong_values && failure.evidence;
}

// Whether it needs some size, batch or view, where arithmetic would be wrong in any.
bool depends_on_layout(const Finding& finding) {
  return finding.needs_any({Factor::size, Factor::tail, Factor::keys, Factor::rank,
                            Factor::key_view, Factor::output_view});
}

// What all the cases say of normals that are merely inaccurate.
std::string accuracy_text(const RunResult& run, const Indices& cases) {
  double worst = 0;
  bool all_fast = true;
  bool any_far = false;
  for (const size_t index : cases) {
    const CaseResult& result = run.cases[index];
    // A value that is nowhere near the right one may come of another bug in the same case.
    if (const auto& errors = result.normal_errors) {
      const bool is_near = errors->worst < exp2i(std::max(precision(errors->dtype) - 6, 8));
      if (is_near) worst = std::max(worst, errors->worst);
      any_far |= !is_near;
    }
    all_fast &= result.failure->evidence && result.failure->evidence->grade.is_fast;
  }
  if (worst <= 1) return "";
  return fmt::format(
      "; {}the worst is {} times the error bound{}",
      any_far ? "but for cases with a value that is far off, " : "",
      worst < 1000 || worst > 1e15 ? fmt::format("{:.3g}", worst)
                                   : grouped(static_cast<u64>(worst)),
      all_fast ? ", and all are within the class `fast`, which hello can declare as its `normal`"
               : "");
}

std::vector<std::string> texts_of(const Finding& finding) {
  std::vector<std::string> texts;
  for (const Condition& condition : finding.conditions) texts.push_back(condition.text);
  return texts;
}

// Two keys that are the same say less than a rule for them does. A count says less still, and
// least if it is of one pair.
int vagueness_of(const Finding& finding) {
  if (finding.id == kDependentStreams || finding.id == kDependentStrangers) return 3;
  if (finding.id == kDependentChildren || finding.id == kDependentSeeds) return 2;
  return finding.id.ends_with(kClash) ? 1 : 0;
}

class Grouping {
 public:
  explicit Grouping(RunResult& run) : run_(run) {}

  std::vector<Cause> causes() {
    Indices open;
    for (size_t i = 0; i < run_.cases.size(); ++i) {
      if (is_failure(run_.cases[i].outcome)) open.push_back(i);
    }
    add_named(open);
    add_found(open);
    add_rest(open);
    if (run_.profile == kLawsProfile) join_followers();
    std::stable_sort(causes_.begin(), causes_.end(), [&](const Cause& a, const Cause& b) {
      return std::pair(place_of(a), b.cases.size()) < std::pair(place_of(b), a.cases.size());
    });
    return std::move(causes_);
  }

 private:
  [[nodiscard]] Failure& failure(size_t index) const { return *run_.cases[index].failure; }

  [[nodiscard]] std::vector<const Failure*> failures(const Indices& indices) const {
    std::vector<const Failure*> all;
    for (const size_t index : indices) all.push_back(&*run_.cases[index].failure);
    return all;
  }

  void sort_smallest_first(Indices& indices) const {
    // An empty output shows less than one element does.
    const auto size = [&](size_t index) {
      return std::pair(failure(index).kind.is_program(), failure(index).elements - 1);
    };
    std::sort(indices.begin(), indices.end(),
              [&](size_t a, size_t b) { return std::pair(size(a), a) < std::pair(size(b), b); });
  }

  [[nodiscard]] Indices those(Indices indices,
                              const std::function<bool(const Failure&)>& test) const {
    std::erase_if(indices, [&](size_t index) { return !test(failure(index)); });
    return indices;
  }

  static void take_out(Indices& open, const Indices& taken) {
    std::erase_if(open, [&](size_t index) { return std::ranges::binary_search(taken, index); });
  }

  // Each once. The first says most, and needs least.
  [[nodiscard]] std::vector<std::shared_ptr<Finding>> findings_of(const Indices& indices) const {
    std::vector<std::shared_ptr<Finding>> all;
    for (const size_t index : indices) {
      const auto& finding = failure(index).finding;
      if (finding && std::ranges::count(all, finding) == 0) all.push_back(finding);
    }
    // With no oracle, the sampler that is nearest to the bits shows most of them.
    if (draw_law_of(failure(indices.front()))) {
      std::map<const Finding*, int> cases;
      for (const size_t index : indices) ++cases[failure(index).finding.get()];
      std::ranges::stable_sort(all, {}, [&](const auto& finding) {
        return std::tuple(vagueness_of(*finding), finding->op,
                          finding->id == kWrongDistribution || finding->text.empty(),
                          -cases[finding.get()]);
      });
      return all;
    }
    std::ranges::stable_sort(all, {}, [](const auto& finding) {
      constexpr std::array<std::string_view, 5> kSayingLess{kInaccurate, kOutOfRange, kConstant,
                                                            kLeftZero, kUnrelated};
      const auto place = std::ranges::find(kSayingLess, finding->id);
      const bool says_less = place != kSayingLess.end();
      return std::tuple(vagueness_of(*finding), says_less,
                        says_less && (finding->where.empty() || finding->id == kUnrelated),
                        place - kSayingLess.begin(), finding->op == Op::fold_in,
                        finding->conditions.size(), finding->text.empty(), finding->elements - 1);
    });
    return all;
  }

  void add(Cause cause, Indices indices) {
    sort_smallest_first(indices);
    const auto all = failures(indices);
    if (all.front()->kind.feature && is_of_its_request(*all.front()) &&
        (cause.finding || has_wrong_values(*all.front()) ||
         is_loss(run_.cases[indices.front()].outcome)))
      cause.text += "; seen " + scope_text(all);
    const u64 fewest = cause.finding ? cause.finding->elements : all.front()->elements;
    if (fewest > kUsualElements &&
        (!cause.finding ||
         !cause.finding->needs_any({Factor::size, Factor::keys, Factor::history})) &&
        all.front()->evidence)
      cause.text += fmt::format(", the smallest output having {} elements", grouped(fewest));
    cause.worst = *std::ranges::max_element(indices, {}, [&](size_t index) {
      return failure(index).evidence ? failure(index).evidence->grade.error : 0;
    });
    if (cause.finding) {
      cause.conditions = cause.finding->features;
      for (std::string& text : texts_of(*cause.finding))
        cause.conditions.push_back(std::move(text));
    }
    cause.minimal =
        cause.finding ? cause.finding->minimal : whole_request(failure(indices.front()));
    for (const size_t index : std::span(indices).subspan(cause.finding ? 0 : 1))
      failure(index).whole_request.clear();
    cause.cases = std::move(indices);
    causes_.push_back(std::move(cause));
  }

  // It is kept in the failure, so that a merged report has it too.
  static std::string whole_request(Failure& smallest) {
    if (smallest.sent) smallest.whole_request = json_line(request_json(*smallest.sent));
    if (smallest.sent_program)
      smallest.whole_request = json_line(request_json(*smallest.sent_program));
    return smallest.whole_request;
  }

  void add_named(const NamedFault& fault, Indices cases) {
    std::vector<std::string> texts;
    const auto same = std::ranges::find_if(causes_, [&](const Cause& cause) {
      return cause.reproduced && cause.id == fault.alike.front()->name;
    });
    if (same != causes_.end()) {
      cases.insert(cases.end(), same->cases.begin(), same->cases.end());
      causes_.erase(same);
    }
    for (const Mutant* mutant : fault.alike) texts.push_back(mutant->cause);
    Cause cause{fault.alike.front()->name, true, fmt::format("{}", fmt::join(texts, ", or else ")),
                fault.alike.front()->layer};
    // Each shard studies its own smallest case. The smallest of all is what a whole run studies.
    sort_smallest_first(cases);
    for (const size_t index : cases) {
      auto& finding = failure(index).finding;
      if (!cause.finding) cause.finding = finding;
      if (finding && finding != cause.finding && finding->id == cause.id) finding.reset();
    }
    // A fault of the arithmetic may be in only one path, and a fault of the layout for only some
    // keys.
    if (cause.finding &&
        (cause.layer == Layer::layout
             ? cause.finding->needs_any({Factor::key, Factor::variant})
             : cause.finding->needs_any({Factor::keys, Factor::rank, Factor::variant}) ||
                   (cause.finding->needs_any({Factor::size}) &&
                    cause.finding->elements > kUsualVector)))
      cause.text +=
          fmt::format("; the minimal call needs {}", fmt::join(texts_of(*cause.finding), ", and "));
    add(std::move(cause), cases);
  }

  // Takes the known fault that explains the most, and again, until none explains any.
  void add_named(Indices& open) {
    while (const auto fault = best_named_fault(run_, those(open, has_wrong_values))) {
      // With the programs that experiments have put down to it.
      Indices cases = fault->cases;
      std::ranges::copy(those(open,
                              [&](const Failure& one) {
                                return one.kind.is_program() && one.finding &&
                                       one.finding->id == fault->alike.front()->name;
                              }),
                        std::back_inserter(cases));
      std::ranges::sort(cases);
      add_named(*fault, cases);
      take_out(open, cases);
    }
  }

  // What all the findings need, and then what the first needs beside.
  static std::string conditions_text(const std::vector<std::shared_ptr<Finding>>& findings) {
    std::vector<std::string> common;
    std::vector<std::string> own;
    for (const Condition& condition : findings.front()->conditions) {
      const bool is_common = std::ranges::all_of(findings, [&](const auto& finding) {
        const auto same = std::ranges::find(finding->conditions, condition);
        return same != finding->conditions.end() && !same->has_exceptions;
      });
      (is_common && condition.is_general() ? common : own).push_back(condition.text);
    }
    std::string text;
    if (!common.empty()) text += fmt::format("; only with {}", fmt::join(common, ", and "));
    if (!own.empty())
      text += fmt::format("; the minimal call {}needs {}", common.empty() ? "" : "also ",
                          fmt::join(own, ", and "));
    return text;
  }

  // What the first finding would hide: a range that is left, or another way in which keys clash.
  static std::string text_of_others(const std::vector<std::shared_ptr<Finding>>& findings) {
    const auto leaves_range = [](const auto& one) {
      return one->id == kOutOfRange || one->id == kExcludedBound;
    };
    const auto says_more = [&](const auto& one) {
      return leaves_range(one) ? !leaves_range(findings.front())
                               : one->id != findings.front()->id &&
                                     (one->id.starts_with(kOfChildren) ||
                                      one->id.ends_with(kCycle) || one->id.ends_with(kCommutes));
    };
    const auto other = std::ranges::find_if(findings, says_more);
    return other == findings.end() ? "" : "; in other calls, " + (*other)->text;
  }

  // A layer is blamed only if none of its own cases can have passed.
  [[nodiscard]] Layer layer_of(const Finding& finding, const Indices& cases) const {
    if (finding.id == kRace || finding.id == kHiddenState) return Layer::other;
    // A path that some sizes take can be wrong in its arithmetic too.
    if (depends_on_layout(finding))
      return finding.layer == Layer::transform || finding.layer == Layer::layout ? finding.layer
                                                                                 : Layer::other;
    if (finding.layer != Layer::other || finding.id != kUnrelated || !finding.conditions.empty())
      return finding.layer == Layer::block && !finding.conditions.empty() ? Layer::other
                                                                          : finding.layer;
    std::set<Op> ops;
    for (const Failure* one : failures(cases)) ops.insert(one->kind.feature.value_or(Feature{}).op);
    const bool derives = gives_keys(*ops.begin());
    if (ops.contains(Op::bits)) return derives ? Layer::block : Layer::bits;
    return gives_keys(*ops.rbegin()) ? Layer::key_derivation : Layer::other;
  }

  // Cases that were not studied go with the largest group of their kind.
  void adopt_unstudied(std::vector<Indices>& groups, Indices& open) const {
    std::ranges::stable_sort(groups, std::greater(), &Indices::size);
    std::erase_if(open, [&](size_t index) {
      const Failure& one = failure(index);
      const auto is_alike = [&](size_t member) {
        const Failure& other = failure(member);
        return one.symptom == other.symptom && one.symptom != Symptom::law_broken &&
               one.grounds_start() == other.grounds_start() &&
               (!one.evidence || !other.evidence ||
                one.evidence->grade.look == other.evidence->grade.look ||
                one.evidence->grade.look == Look::unclear);
      };
      // A group's first case says most about it.
      auto group = std::ranges::find_if(
          groups, [&](const Indices& members) { return is_alike(members.front()); });
      if (group == groups.end())
        group = std::ranges::find_if(
            groups, [&](const Indices& members) { return std::ranges::any_of(members, is_alike); });
      if (group != groups.end()) group->push_back(index);
      return group != groups.end();
    });
  }

  void add_found(Indices& open) {
    const Indices studied = those(open, [](const Failure& one) { return one.finding != nullptr; });
    take_out(open, studied);
    std::vector<Indices> groups = group_by_bug(run_, studied);
    adopt_unstudied(groups, open);
    for (Indices& cases : groups) {
      // Beside another bug in the same operation, a known fault shows only within its own group.
      std::ranges::sort(cases);
      const auto fault = best_named_fault(run_, those(cases, has_wrong_values));
      if (fault && fault->cases == cases) {
        add_named(*fault, cases);
        continue;
      }
      const auto findings = findings_of(cases);
      const Finding& finding = *findings.front();
      const size_t own = *std::ranges::find(cases, findings.front(),
                                            [&](size_t index) { return failure(index).finding; });
      Cause cause = finding.text.empty()
                        ? symptom_cause(run_.cases[own])
                        : Cause{finding.id, false, finding.text, layer_of(finding, cases)};
      if (!finding.where.empty()) cause.text += "; " + finding.where;
      if (finding.id == kInaccurate) cause.text += accuracy_text(run_, cases);
      cause.text += conditions_text(findings);
      cause.text += text_of_others(findings);
      cause.finding = findings.front();
      add(std::move(cause), cases);
    }
  }

  void add_rest(const Indices& open) {
    std::map<std::pair<Symptom, std::string>, Indices> groups;
    for (const size_t index : open)
      groups[{failure(index).symptom,
              has_wrong_values(failure(index)) ? "values" : subgroup_of(run_.cases[index])}]
          .push_back(index);
    for (auto& [kind, cases] : groups) {
      sort_smallest_first(cases);
      add(has_wrong_values(failure(cases.front())) ? describe_pattern(failures(cases))
                                                   : symptom_cause(run_.cases[cases.front()]),
          cases);
    }
  }

  // Keys come before what is drawn from them, though a law cannot show which of the two is wrong.
  [[nodiscard]] Layer place_of(const Cause& cause) const {
    const CaseResult& first = run_.cases[cause.cases.front()];
    const auto family = family_of(first.rule);
    const bool is_of_keys =
        family == "seeds" || family == "fold-in" || family == "split-independence";
    return is_of_keys && first.failure->symptom == Symptom::law_broken ? Layer::key_derivation
                                                                       : cause.layer;
  }

  void join_followers() {
    const auto has_root = [&](size_t index, const Cause& other) {
      return std::ranges::any_of(other.cases, [&](size_t root) {
        return follows_from(run_.cases[index], run_.cases[root]);
      });
    };
    for (size_t at = causes_.size(); at-- > 0;) {
      const Indices cases = causes_[at].cases;
      const auto root = std::ranges::find_if(causes_, [&](const Cause& other) {
        return &other != &causes_[at] &&
               std::ranges::all_of(cases, [&](size_t index) { return has_root(index, other); });
      });
      if (root == causes_.end()) continue;
      root->cases.insert(root->cases.end(), cases.begin(), cases.end());
      causes_.erase(causes_.begin() + static_cast<std::ptrdiff_t>(at));
    }
  }

  RunResult& run_;
  std::vector<Cause> causes_;
};

}  // namespace

void assign_causes(RunResult& run) {
  run.causes = Grouping(run).causes();
  for (const Cause& cause : run.causes) {
    for (const size_t index : cause.cases) run.cases[index].failure->diagnosis = cause.text;
  }
}

}  // namespace conform
