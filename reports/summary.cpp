#include "reports/summary.hpp"

#include <fmt/format.h>

#include <map>
#include <regex>

#include "conformance/results/spec_numbers.hpp"
#include "conformance/results/verdict.hpp"

namespace conform {
namespace {

// Of a list that a user's file can make as long as it likes.
constexpr size_t kMostStaleShown = 20;
constexpr size_t kLongestRequest = 400;

// "bits-u8" and "bits-u16" become "bits u8, u16", and with all their dtypes "bits".
std::string features_text(const std::set<Feature>& features) {
  std::map<Op, std::vector<std::string>> by_op;
  for (const Feature feature : features) by_op[feature.op].push_back(name(feature.dtype));
  std::vector<std::string> parts;
  for (const auto& [op, dtypes] : by_op) {
    const bool all = dtypes.size() == features_of(operation(op)).size();
    parts.push_back(all ? name(op) : fmt::format("{} {}", name(op), fmt::join(dtypes, ", ")));
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

// Observations that differ only in their arguments' values are given once: a backend that refuses
// wide seeds does so in dozens of cases.
void add_observations(const RunResult& run, std::vector<std::string>& remarks) {
  static const std::regex value("=[-+.0-9e]{1,32}");
  std::vector<std::pair<std::string, u64>> firsts;  // each with the number of others like it
  std::map<std::string, size_t> places;
  for (const CaseResult& result : run.cases) {
    if (result.observation.empty()) continue;
    const auto [place, is_new] =
        places.try_emplace(std::regex_replace(result.observation, value, "="), firsts.size());
    if (is_new) {
      firsts.emplace_back(result.observation, 0);
    } else {
      ++firsts[place->second].second;
    }
  }
  for (const auto& [text, others] : firsts) {
    remarks.push_back(fmt::format(
        "observed: {}{}", text,
        others == 0 ? "" : fmt::format(" (and the like in {})", counted(others, "more case"))));
  }
}

// Skips for want of a feature, or of a trait, are listed together: there can be dozens.
void add_skips(const RunResult& run, std::vector<std::string>& remarks) {
  std::set<Feature> features;
  std::set<std::string> traits;
  std::map<std::string, u64> others;
  std::string first_refusal;
  for (const CaseResult& result : run.cases) {
    if (!result.skip) continue;
    if (const auto* feature = std::get_if<Feature>(&result.lacks)) {
      features.insert(*feature);
    } else if (std::holds_alternative<Trait>(result.lacks)) {
      traits.insert(name(result.lacks));
    } else if (result.skip == Skip::refused_argument) {
      if (first_refusal.empty())
        first_refusal = "for arguments that are refused; for one, " + result.reason;
      ++others[first_refusal];
    } else {
      ++others[result.skip == Skip::out_of_memory ? "for want of memory: " + result.reason
                                                  : result.reason];
    }
  }
  const auto add = [&](Skip skip, const std::string& lacked) {
    remarks.push_back(fmt::format("skipped {}: the backend lacks {}",
                                  counted(run.skips()[skip], "case"), lacked));
  };
  if (!features.empty()) add(Skip::missing_feature, features_text(features));
  if (!traits.empty())
    add(Skip::missing_trait,
        fmt::format("the trait{} {}", traits.size() > 1 ? "s" : "", fmt::join(traits, ", ")));
  for (const auto& [reason, count] : others)
    remarks.push_back(fmt::format("skipped {}: {}", counted(count, "case"), reason));
}

// "3 missing-trait, 12 spared-shape"
template <class Type>
std::pair<u64, std::string> counts_text(const std::map<Type, u64>& counts) {
  u64 total = 0;
  std::vector<std::string> parts;
  for (const auto& [type, count] : counts) {
    total += count;
    parts.push_back(grouped(count) + " " + name(type));
  }
  return {total, fmt::format("{}", fmt::join(parts, ", "))};
}

// An entry with a glob waives any failure, so each remark says which there were.
void add_waivers(const RunResult& run, std::vector<std::string>& remarks) {
  std::map<std::string, std::map<Symptom, u64>> waived;
  for (const CaseResult& result : run.cases) {
    if (result.outcome == Outcome::known_failure && result.failure)
      ++waived[result.reason][result.failure->symptom];
  }
  for (const auto& [reason, symptoms] : waived) {
    const auto [total, text] = counts_text(symptoms);
    remarks.push_back(fmt::format("waived {} ({}): {}", counted(total, "case"), text, reason));
  }
  const size_t shown = std::min(run.stale_entries.size(), kMostStaleShown);
  for (const std::string& entry : std::span(run.stale_entries).first(shown)) {
    remarks.push_back(
        fmt::format("the known failure \"{}\" matches no case; remove or correct it", entry));
  }
  if (shown < run.stale_entries.size())
    remarks.push_back(fmt::format("nor do {} more", grouped(run.stale_entries.size() - shown)));
  if (!run.update_command.empty())
    remarks.push_back("to update the known failures: " + run.update_command);
}

std::string why_failed(const RunResult& run) {
  std::vector<std::string> reasons;
  if (run.failures() > 0) {
    reasons.push_back(fmt::format("{}, from {}", counted(run.failures(), "case"),
                                  counted(run.causes.size(), "cause")));
  }
  for (const RunFailure& failure : run.run_failures) reasons.push_back(failure.message);
  if (!run.stale_entries.empty()) reasons.emplace_back("the list of known failures is stale");
  if (reasons.empty()) reasons.push_back(run.message);
  return fmt::format("{}", fmt::join(reasons, "; "));
}

std::string verdict_text(const RunResult& run) {
  const std::string tier = name(run.selection.tier);
  if (run.verdict == Verdict::failed) return "failed: " + why_failed(run);
  if (run.verdict == Verdict::partial)
    return fmt::format("partial: passed, but {}", fmt::join(reasons_for_partial(run), ", and "));
  if (run.profile != kLawsProfile)
    return fmt::format("conformant with {} in the {} tier", run.profile, tier);
  return fmt::format(
      "conformant with the laws in the {} tier; no value was checked against a contract", tier);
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
  const auto unmeasured =
      std::count_if(run.cases.begin(), run.cases.end(), [](const CaseResult& result) {
        return result.failure && result.failure->evidence &&
               result.failure->evidence->feature.op == Op::normal && !result.normal_errors;
      });
  if (!errors.empty()) {
    remarks.push_back(fmt::format("worst normal error, as a share of the {} bound: {}{}",
                                  name(run.backend.normal), fmt::join(errors, ", "),
                                  unmeasured == 0
                                      ? ""
                                      : fmt::format("; that leaves out {} with a mean or std",
                                                    counted(unmeasured, "failing case"))));
  }
}

void add_detail(std::vector<Detail>& details, const char* label, const std::string& text) {
  if (!text.empty()) details.push_back({label, printable(text)});
}

void add_command(std::vector<Detail>& details, const char* label, const std::string& command) {
  if (!command.empty()) details.push_back({label, printable(command), true});
}

void add_lines(std::vector<Detail>& details, const char* label, const std::string& text) {
  for (const std::string& line : printable_lines(text))
    details.push_back({std::exchange(label, ""), line});
}

}  // namespace

void OutcomeCounts::add(const CaseResult& result) {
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

std::string OutcomeCounts::text() const {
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

OutcomeCounts total_of(const RunResult& run) {
  OutcomeCounts total;
  for (const CaseResult& result : run.cases) total.add(result);
  return total;
}

std::vector<NormalErrors> normal_errors_of(const RunResult& run) {
  std::map<DType, NormalErrors> by_dtype;
  for (const CaseResult& result : run.cases) {
    if (!result.normal_errors) continue;
    const DType dtype = result.normal_errors->dtype;
    NormalErrors& errors = by_dtype.try_emplace(dtype, NormalErrors{dtype}).first->second;
    errors = combined(errors, *result.normal_errors);
  }
  std::vector<NormalErrors> all;
  all.reserve(by_dtype.size());
  for (auto& [dtype, errors] : by_dtype) all.push_back(std::move(errors));
  return all;
}

std::string subject_line(const RunResult& run) {
  const Description& backend = run.backend;
  std::string text = backend.name.empty() ? "a backend" : backend.name;
  if (!backend.version.empty()) text += " " + backend.version;
  if (!backend.device.empty()) text += " on " + backend.device;
  if (!backend.impl.empty()) text += ", impl " + backend.impl;
  if (run.selection.variant) text += ", variant " + *run.selection.variant;
  const std::string extent = run.is_sweep() ? "sweep" : name(run.selection.tier) + " tier";
  return printable(
      fmt::format("{}, profile {}, {}, seed {}", text, run.profile, extent, run.selection.seed));
}

std::string verdict_line(const RunResult& run) {
  if (run.verdict == Verdict::unavailable) return printable("unavailable: " + run.message);
  const auto [total, types] = counts_text(run.skips());
  return printable(fmt::format("{}; {} skipped{}", verdict_text(run), grouped(total),
                               total == 0 ? "" : " (" + types + ")"));
}

std::vector<std::string> remarks_of(const RunResult& run) {
  std::vector<std::string> remarks;
  if (!run.backend.note.empty()) remarks.push_back(run.backend.note);
  for (const std::string& phrase : run.backend.ignored)
    remarks.push_back("ignored in hello: " + phrase);
  remarks.insert(remarks.end(), run.notices.begin(), run.notices.end());
  add_arithmetic(run, remarks);
  add_observations(run, remarks);
  add_skips(run, remarks);
  add_waivers(run, remarks);
  if (run.verdict == Verdict::failed && !run.message.empty())
    remarks.push_back("stopped early: " + run.message);
  for (const RunFailure& failure : run.run_failures) {
    for (const std::string& line : printable_lines(failure.log))
      remarks.push_back("its log: " + line);
  }
  for (std::string& remark : remarks) remark = printable(remark);
  return remarks;
}

std::vector<Detail> details_of(const Failure& failure) {
  std::vector<Detail> details;
  add_detail(details, "problem", failure.message);
  add_detail(details, failure.is_of_many_calls() ? "last call" : "request", failure.request);
  if (const auto& difference = failure.difference) {
    if (difference->wrong > 0) {
      add_detail(details, "differ",
                 fmt::format("{} of {}, the first at index {}", grouped(difference->wrong),
                             counted(difference->compared, "value"), difference->index));
    }
    add_detail(details, "expected", difference->expected);
    add_detail(details, "actual", difference->actual);
  }
  add_lines(details, "log", failure.log);
  return details;
}

std::vector<Detail> details_of(const RunResult& run, const CaseResult& failed, const Cause* cause) {
  std::vector<Detail> details;
  add_detail(details, "case", failed.id);
  for (const RuleText& rule : run.rules) {
    if (rule.id != failed.rule) continue;
    add_detail(details, "rule", rule.sentence);
    add_detail(details, "spec",
               fmt::format("{}", fmt::join(spec_numbers(run, failed, cause), ", ")));
  }
  std::ranges::move(details_of(*failed.failure), std::back_inserter(details));
  add_command(details, "replay", failed.failure->command);
  add_command(details, "shrunk", failed.failure->saved);
  return details;
}

std::vector<Detail> details_of(const RunResult& run, const Cause& cause, const CaseResult& failed) {
  std::vector<Detail> details = details_of(run, failed, &cause);
  const CaseResult& worst = run.cases[cause.worst];
  if (&worst != &failed && cause.worst != cause.cases.front() && worst.failure->evidence)
    add_lines(details, "worst",
              fmt::format("{}, in {}", worst.failure->evidence->grade.worst, worst.id));
  if (!cause.finding) return details;
  const Finding& finding = *cause.finding;
  add_lines(details, finding.needs_any({Factor::history}) ? "after" : "beside",
            excerpt(finding.earlier, kLongestRequest));
  add_lines(details, "minimal", finding.summary);
  if (finding.outcome != failed.failure->message &&
      cause.text.find(finding.outcome) == std::string::npos)
    add_lines(details, "gives", finding.outcome);
  add_lines(details, "needs", fmt::format("{}", fmt::join(cause.conditions, "; ")));
  add_command(details, "command", finding.command);
  add_lines(details, "python", finding.python);
  return details;
}

std::vector<Detail> details_of(const RunResult& run, const Cause& cause) {
  return details_of(run, cause, run.cases[cause.cases.front()]);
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
