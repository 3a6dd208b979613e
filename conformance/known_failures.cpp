#include "conformance/known_failures.hpp"

#include "vectors/json.hpp"

namespace conform {
namespace {

// The reason for each case that must be waived, and none for each that must not be. A skipped
// case is absent, since it does no harm on either side.
using Reasons = std::map<std::string, std::optional<std::string>>;

Reasons reasons_of(const RunResult& run, const std::vector<Case>& all,
                   const std::vector<KnownFailure>& earlier) {
  Reasons reasons;
  for (const Case& known : all) {
    const KnownFailure* entry = find_waiver(earlier, known.id);
    // Cases of a higher tier are unknown, and taken to go the way of their neighbours.
    if (entry != nullptr) {
      reasons[known.id] = entry->reason;
    } else if (known.tier <= run.selection.tier) {
      reasons[known.id] = std::nullopt;
    }
  }
  for (const CaseResult& result : run.cases) {
    if (result.outcome == Outcome::skipped) {
      reasons.erase(result.id);
    } else if (is_failure(result.outcome)) {
      const bool passed = result.failure->symptom == Symptom::unexpected_pass;
      reasons[result.id] = passed ? std::nullopt : std::optional(result.failure->diagnosis);
    }
  }
  return reasons;
}

// The end of the run of ids that begin with `prefix`, if `first` starts it and all share a reason.
std::optional<Reasons::const_iterator> uniform_run(const Reasons& reasons,
                                                   Reasons::const_iterator first,
                                                   const std::string& prefix) {
  if (reasons.lower_bound(prefix) != first) return std::nullopt;
  auto end = first;
  for (; end != reasons.end() && end->first.starts_with(prefix); ++end) {
    if (end->second != first->second) return std::nullopt;
  }
  return end;
}

}  // namespace

std::vector<KnownFailure> read_known_failures(const Field& file) {
  file.require_version(kKnownFailuresVersion);
  std::vector<KnownFailure> entries;
  for (const Field& entry : file["known_failures"].items()) {
    const std::string reason = entry["reason"].text();
    if (reason.find_first_not_of(" \t") == std::string::npos)
      entry["reason"].refuse("say why these cases fail");
    const Field cases = entry["cases"];
    const auto globs = cases.is_list() ? cases.texts() : std::vector{cases.text()};
    if (globs.empty()) cases.refuse("it lists no cases");
    for (const std::string& glob : globs) entries.push_back({glob, reason});
  }
  return entries;
}

std::string known_failures_file(const RunResult& run, const std::vector<Case>& all,
                                const std::vector<KnownFailure>& earlier) {
  const Reasons reasons = reasons_of(run, all, earlier);
  std::map<std::string, std::vector<std::string>> globs;  // by reason
  for (auto next = reasons.begin(); next != reasons.end();) {
    const auto first = next++;
    const auto& [id, reason] = *first;
    if (!reason) continue;
    std::string glob = escape_glob(id);
    for (size_t slash = id.find('/'); slash != std::string::npos; slash = id.find('/', slash + 1)) {
      const auto end = uniform_run(reasons, first, id.substr(0, slash + 1));
      if (!end || *end == next) continue;
      glob = escape_glob(id.substr(0, slash + 1)) + "*";
      next = *end;
      break;
    }
    globs[*reason].push_back(glob);
  }
  Json entries = Json::array();
  for (const auto& [reason, cases] : globs)
    entries.push_back({{"reason", reason}, {"cases", cases}});
  // A line for each glob, since people edit this file.
  const Json file{{"schema_version", kKnownFailuresVersion}, {"known_failures", entries}};
  return file.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

const KnownFailure* find_waiver(const std::vector<KnownFailure>& entries, const std::string& id) {
  for (const KnownFailure& entry : entries) {
    if (glob_matches(entry.cases, id)) return &entry;
  }
  return nullptr;
}

}  // namespace conform
