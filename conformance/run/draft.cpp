#include "conformance/run/draft.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "conformance/diagnosis/causes.hpp"

namespace conform {
namespace {

// How many of a cause's cases are tried for a witness, from the smallest up.
constexpr size_t kWitnessesTried = 6;

// The reason for each case that a glob must match, and none for each that it must not. A skipped
// case is absent, since it does no harm on either side.
using Reasons = std::map<std::string, std::optional<std::string>>;

// The end of the run of ids that begin with `prefix`, if `first` starts it and all share a reason.
std::optional<Reasons::const_iterator> run_with_one_reason(const Reasons& reasons,
                                                           Reasons::const_iterator first,
                                                           const std::string& prefix) {
  if (reasons.lower_bound(prefix) != first) return std::nullopt;
  auto end = first;
  for (; end != reasons.end() && end->first.starts_with(prefix); ++end) {
    if (end->second != first->second) return std::nullopt;
  }
  return end;
}

std::vector<KnownCases> widest_globs(const Reasons& reasons) {
  std::vector<KnownCases> entries;
  for (auto next = reasons.begin(); next != reasons.end();) {
    const auto first = next++;
    const auto& [id, reason] = *first;
    if (!reason) continue;
    std::string glob = escape_glob(id);
    for (size_t slash = id.find('/'); slash != std::string::npos; slash = id.find('/', slash + 1)) {
      const auto end = run_with_one_reason(reasons, first, id.substr(0, slash + 1));
      if (!end || *end == next) continue;
      glob = escape_glob(id.substr(0, slash + 1)) + "*";
      next = *end;
      break;
    }
    entries.push_back({glob, *reason});
  }
  return entries;
}

// The failures of one entry, the smallest first.
struct Group {
  std::vector<CaseResult> failures;
  std::string diagnosis;
  std::string fault;
};

std::vector<Group> groups_by_cause(const std::string& profile, std::vector<CaseResult> failures) {
  RunResult run{.profile = profile, .cases = std::move(failures)};
  assign_causes(run);
  std::vector<Group> groups;
  for (const Cause& cause : run.causes) {
    // A broken law's entry names one rule, and its cause may be in several.
    std::map<std::string, Group> by_rule;
    for (const size_t index : cause.cases) {
      CaseResult& failed = run.cases[index];
      const std::string rule = failed.failure->symptom == Symptom::law_broken ? failed.rule : "";
      by_rule.try_emplace(rule, Group{{}, cause.text, cause.reproduced ? cause.id : ""})
          .first->second.failures.push_back(std::move(failed));
    }
    for (auto& [rule, group] : by_rule) groups.push_back(std::move(group));
  }
  return groups;
}

std::optional<Op> failing_op(const CaseResult& failed) {
  const auto& feature = failed.failure->kind.feature;
  return feature ? std::optional(feature->op) : std::nullopt;
}

class Drafter {
 public:
  Drafter(const Session& session, const std::vector<Case>& all, const Waivers& waivers)
      : session_(session), all_(all), waivers_(waivers) {
    for (const Case& one : all) cases_[one.id] = &one;
  }

  KnownFailures from(const RunResult& run) {
    keep_entries();
    Reasons reasons = reasons_before(run.selection.tier);
    std::vector<CaseResult> open;
    for (const CaseResult& result : run.cases) {
      if (result.outcome == Outcome::skipped) {
        if (!reasons[result.id]) reasons.erase(result.id);
        continue;
      }
      reasons[result.id] = std::nullopt;
      if (!result.failure || result.failure->symptom == Symptom::unexpected_pass ||
          is_covered(result))
        continue;
      open.push_back(result);
      open.back().outcome = Outcome::fail;
    }
    for (const Group& cause : groups_by_cause(run.profile, std::move(open))) {
      for (const Group& group : split_by_operation(cause)) {
        if (add_entry(group)) continue;
        for (const CaseResult& failed : group.failures) reasons[failed.id] = reason_for(group);
      }
    }
    draft_.cases = widest_globs(reasons);
    return std::move(draft_);
  }

 private:
  void keep_entries() {
    using State = WitnessCheck::State;
    for (size_t i = 0; i < waivers_.checks().size(); ++i) {
      KnownCause entry = waivers_.known().causes[i];
      const WitnessCheck& check = waivers_.checks()[i];
      if (check.state == State::fixed) continue;
      if (check.state == State::changed) {
        if (!describes(entry, session_.profile, check.result)) continue;
        entry.witness->reply = check.reply;
      }
      waiving_.push_back(check.state != State::unknown);
      draft_.causes.push_back(std::move(entry));
    }
  }

  // Cases of a higher tier are left out, and so taken to go the way of their neighbours.
  [[nodiscard]] Reasons reasons_before(Tier tier) const {
    Reasons reasons;
    for (const Case& one : all_) {
      if (const KnownCases* listed = waivers_.listing(one.id)) {
        reasons[one.id] = listed->reason;
      } else if (one.schedule.tier <= tier) {
        reasons[one.id] = std::nullopt;
      }
    }
    return reasons;
  }

  [[nodiscard]] bool is_covered(const CaseResult& failed) const {
    for (size_t i = 0; i < waiving_.size(); ++i) {
      if (waiving_[i] && describes(draft_.causes[i], session_.profile, failed)) return true;
    }
    return false;
  }

  // Only a named fault, or one in a layer that all samplers share, is surely one bug across
  // operations. Otherwise each operation gets a witness, so that a fix in one of them is seen.
  [[nodiscard]] std::vector<Group> split_by_operation(const Group& cause) const {
    std::map<std::optional<Op>, std::vector<CaseResult>> by_op;
    for (const CaseResult& failed : cause.failures) by_op[failing_op(failed)].push_back(failed);
    const auto& features = session_.description.features;
    const bool in_all_samplers = std::all_of(
        features.begin(), features.end(),
        [&](Feature feature) { return gives_keys(feature.op) || by_op.contains(feature.op); });
    const bool only_derivation =
        by_op.size() == 2 && by_op.contains(Op::split) && by_op.contains(Op::fold_in);
    if (by_op.size() == 1 || !cause.fault.empty() || in_all_samplers || only_derivation)
      return {cause};
    std::vector<Group> groups;
    for (auto& [op, failures] : by_op) {
      for (Group& group : groups_by_cause(session_.profile.name, std::move(failures)))
        groups.push_back(std::move(group));
    }
    return groups;
  }

  // The user's own reasons, where globs waived these cases.
  static std::string reason_for(const Group& group) {
    std::set<std::string> reasons;
    for (const CaseResult& failed : group.failures) {
      if (!failed.reason.empty()) reasons.insert(failed.reason);
    }
    return reasons.empty() ? group.diagnosis : fmt::format("{}", fmt::join(reasons, " "));
  }

  [[nodiscard]] KnownCause entry_for(const Group& group) const {
    const CaseResult& smallest = group.failures.front();
    KnownCause entry{.reason = reason_for(group),
                     .profile = session_.profile.name,
                     .symptom = as_first_seen(smallest.failure->symptom),
                     .trait = smallest.failure->kind.trait,
                     .fault = group.fault};
    if (entry.symptom == Symptom::law_broken) entry.rule = smallest.rule;
    for (const CaseResult& failed : group.failures) {
      const RequestKind& kind = failed.failure->kind;
      if (kind.feature) entry.features.insert(*kind.feature);
      entry.programs |= kind.is_program();
      if (kind.trait != entry.trait) entry.trait.reset();
    }
    return entry;
  }

  // A named fault that shows in more places widens the entry that it has.
  bool widen_entry(const KnownCause& found) {
    for (size_t i = 0; i < waiving_.size(); ++i) {
      KnownCause& entry = draft_.causes[i];
      if (!waiving_[i] || found.fault.empty() || entry.fault != found.fault) continue;
      entry.features.insert(found.features.begin(), found.features.end());
      if (entry.trait != found.trait) entry.trait.reset();
      return true;
    }
    return false;
  }

  // False if none of its smallest cases fails again in a new process.
  bool add_entry(const Group& group) {
    KnownCause entry = entry_for(group);
    if (widen_entry(entry)) return true;
    const bool needs_witness = entry.symptom != Symptom::missing_operation;
    const size_t tried = needs_witness ? std::min(group.failures.size(), kWitnessesTried) : 0;
    for (size_t i = 0; i < tried && !entry.witness; ++i) {
      const auto& finding = group.failures[i].failure->finding;
      entry.witness = find_witness(session_, *cases_.at(group.failures[i].id), entry.symptom,
                                   finding && finding->id == kRace);
    }
    if (needs_witness && !entry.witness) return false;
    draft_.causes.push_back(std::move(entry));
    return true;
  }

  const Session& session_;
  const std::vector<Case>& all_;
  const Waivers& waivers_;
  std::map<std::string, const Case*> cases_;
  KnownFailures draft_;
  std::vector<bool> waiving_;  // for each entry that was kept: whether it holds in this run
};

}  // namespace

KnownFailures draft_known_failures(const Session& session, const std::vector<Case>& all,
                                   const RunResult& run, const Waivers& waivers) {
  return Drafter(session, all, waivers).from(run);
}

}  // namespace conform
