#include "reports/summary.hpp"

#include <fmt/format.h>

#include <map>

namespace conform {
namespace {

std::string why_partial(const RunResult& run) {
  const Selection& selection = run.selection;
  std::vector<std::string> reasons;
  if (run.is_sweep()) reasons.emplace_back("a sweep covers one operation");
  if (selection.narrows()) reasons.emplace_back("only some cases were selected");
  if (selection.shard)
    reasons.push_back(
        fmt::format("this is shard {} of {}", selection.shard->index, selection.shard->count));
  if (run.count(Outcome::known_failure) > 0) reasons.emplace_back("known failures were waived");
  if (run.unanswered()) reasons.emplace_back("the transcript lacks some answers");
  return fmt::format("{}", fmt::join(reasons, ", and "));
}

// Skips for want of a feature or a trait are listed together: there can be dozens.
void add_skips(const RunResult& run, std::vector<std::string>& remarks) {
  constexpr std::string_view kLacks = "the backend lacks ";
  std::map<std::string, u64> skips;
  std::set<std::string> lacked;
  u64 lacking = 0;
  for (const CaseResult& result : run.cases) {
    if (result.outcome != Outcome::skipped) continue;
    if (result.reason.starts_with(kLacks)) {
      lacked.insert(result.reason.substr(kLacks.size()));
      ++lacking;
    } else {
      ++skips[result.reason];
    }
  }
  // "bits-u8", "bits-u16" become "bits (u8, u16)", and "the trait views" joins the other traits.
  std::map<std::string, std::vector<std::string>> parts;
  for (const std::string& what : lacked) {
    const size_t cut = what.find_last_of("- ");
    auto& list = parts[what.substr(0, cut)];
    if (cut != std::string::npos) list.push_back(what.substr(cut + 1));
  }
  std::vector<std::string> groups;
  for (const auto& [head, list] : parts) {
    const bool all = list.empty() || list.size() == kIntegers.size();
    const std::string title = head == "the trait" && list.size() > 1 ? "the traits" : head;
    groups.push_back(all ? title : fmt::format("{} {}", title, fmt::join(list, ", ")));
  }
  if (lacking > 0)
    remarks.push_back(
        fmt::format("skipped {}: {}{}", counted(lacking, "case"), kLacks, fmt::join(groups, "; ")));
  for (const auto& [reason, count] : skips)
    remarks.push_back(fmt::format("skipped {}: {}", counted(count, "case"), reason));
}

void add_arithmetic(const RunResult& run, std::vector<std::string>& remarks) {
  std::set<Fusing> forms;
  for (const CaseResult& result : run.cases) {
    if (result.fusing) forms.insert(*result.fusing);
  }
  std::vector<std::string> errors;
  for (const NormalErrors& all : normal_errors_of(run)) {
    errors.push_back(fmt::format("{:.3g} in {}", all.worst, name(all.dtype)));
    if (run.is_sweep()) errors.push_back("at " + all.where);
  }
  if (!forms.empty()) {
    remarks.push_back(std::string("uniform is ") +
                      (forms.size() > 1                ? "fused in some calls and unfused in others"
                       : forms.contains(Fusing::fused) ? "fused"
                                                       : "unfused"));
  }
  if (!errors.empty()) {
    remarks.push_back(fmt::format("worst normal error, as a share of the {} bound: {}",
                                  name(run.backend.normal), fmt::join(errors, ", ")));
  }
}

}  // namespace

void Tally::add(const CaseResult& result) {
  compared += result.compared;
  switch (result.outcome) {
    case Outcome::pass:
      ++passed;
      break;
    case Outcome::skipped:
      ++skipped;
      break;
    case Outcome::known_failure:
      ++known;
      break;
    case Outcome::not_run:
      ++not_run;
      break;
    default:
      ++failed;
  }
}

std::string Tally::text() const {
  std::vector<std::string> parts;
  for (const auto& [count, what] : {std::pair(passed, "passed"),
                                    {failed, "failed"},
                                    {known, "known to fail"},
                                    {skipped, "skipped"},
                                    {not_run, "not run"}}) {
    if (count > 0) parts.push_back(grouped(count) + " " + what);
  }
  return parts.empty() ? "no cases" : fmt::format("{}", fmt::join(parts, ", "));
}

Tally total_of(const RunResult& run) {
  Tally total;
  for (const CaseResult& result : run.cases) total.add(result);
  return total;
}

std::vector<Tally> families_of(const RunResult& run) {
  std::vector<Tally> families;
  for (const CaseResult& result : run.cases) {
    const std::string family = printable(family_of(result.rule));
    if (families.empty() || families.back().name != family) families.push_back({family});
    families.back().add(result);
  }
  return families;
}

std::vector<NormalErrors> normal_errors_of(const RunResult& run) {
  std::vector<NormalErrors> all;
  for (const CaseResult& result : run.cases) {
    if (!result.normal_errors) continue;
    if (all.empty() || all.back().dtype != result.normal_errors->dtype)
      all.push_back({result.normal_errors->dtype});
    all.back() = combined(all.back(), *result.normal_errors);
  }
  return all;
}

std::string subject_line(const RunResult& run) {
  const Description& backend = run.backend;
  std::string text = backend.name.empty() ? "a backend" : backend.name;
  if (!backend.version.empty()) text += " " + backend.version;
  if (!backend.device.empty()) text += " on " + backend.device;
  if (run.selection.variant) text += ", variant " + *run.selection.variant;
  const std::string extent = run.is_sweep() ? "sweep" : name(run.selection.tier) + " tier";
  return printable(
      fmt::format("{}, profile {}, {}, seed {}", text, run.profile, extent, run.selection.seed));
}

std::string verdict_line(const RunResult& run) {
  switch (run.verdict) {
    case Verdict::conformant:
      return printable(run.profile == kLawsProfile
                           ? fmt::format("conformant with the laws in the {} tier; no value was "
                                         "checked against a contract",
                                         name(run.selection.tier))
                           : fmt::format("conformant with {} in the {} tier", run.profile,
                                         name(run.selection.tier)));
    case Verdict::partial:
      return "partial: passed, but " + why_partial(run);
    case Verdict::unavailable:
      return "unavailable: " + printable(run.message);
    default:
      break;
  }
  if (run.failures() > 0)
    return fmt::format("failed: {}, from {}", counted(run.failures(), "case"),
                       counted(run.causes.size(), "cause"));
  return run.stale_entries.empty() ? "failed: " + printable(run.message)
                                   : "failed: the list of known failures is stale";
}

std::vector<std::string> remarks_of(const RunResult& run) {
  std::vector<std::string> remarks;
  if (!run.backend.note.empty()) remarks.push_back(run.backend.note);
  add_arithmetic(run, remarks);
  std::map<std::string, u64> waived;
  for (const CaseResult& result : run.cases) {
    if (!result.observation.empty()) remarks.push_back("observed: " + result.observation);
    if (result.outcome == Outcome::known_failure) ++waived[result.reason];
  }
  add_skips(run, remarks);
  for (const auto& [reason, count] : waived)
    remarks.push_back(fmt::format("waived {}: {}", counted(count, "case"), reason));
  for (const std::string& entry : run.stale_entries) {
    remarks.push_back(
        fmt::format("the known failure \"{}\" matches no case; remove or correct it", entry));
  }
  if (run.verdict == Verdict::failed && !run.message.empty())
    remarks.push_back("stopped early: " + run.message);
  for (std::string& remark : remarks) remark = printable(remark);
  return remarks;
}

std::vector<Detail> details_of(const RunResult& run, const CaseResult& failed) {
  const Failure& failure = *failed.failure;
  std::vector<Detail> details;
  const auto add = [&](const char* label, const std::string& text) {
    if (!text.empty()) details.push_back({label, printable(text)});
  };
  add("case", failed.id);
  for (const RuleText& rule : run.rules) {
    if (rule.id == failed.rule) add("rule", rule.sentence);
  }
  add("problem", failure.message);
  add("request", failure.request);
  if (const auto& difference = failure.difference) {
    if (difference->wrong > 0) {
      add("differ", fmt::format("{} of {}, the first at index {}", grouped(difference->wrong),
                                counted(difference->compared, "value"), difference->index));
    }
    add("expected", difference->expected);
    add("actual", difference->actual);
  }
  const char* label = "log";
  for (const std::string& line : printable_lines(failure.log))
    details.push_back({std::exchange(label, ""), line});
  add("replay", failure.replay);
  add("shrunk", failure.saved);
  return details;
}

std::string details_text(const std::vector<Detail>& details, std::string_view indent) {
  std::string text;
  for (const Detail& detail : details)
    text += fmt::format("{}{:<9} {}\n", indent, detail.label, detail.text);
  return text;
}

std::string cause_line(const Cause& cause) { return printable(cause.text); }

std::string cause_extent(const Cause& cause) {
  std::string text = counted(cause.cases.size(), "case");
  if (cause.layer != Layer::other) text += "; first wrong layer: " + name(cause.layer);
  return cause.reproduced ? text + "; this fault reproduces the bytes received" : text;
}

}  // namespace conform
