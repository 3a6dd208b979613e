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
    entries.push_back({entry["cases"].text(), entry["reason"].text()});
    if (entries.back().reason.find_first_not_of(" \t") == std::string::npos) {
      entry["reason"].refuse("say why these cases fail");
    }
  }
  return entries;
}

std::string known_failures_file(const RunResult& run, const std::vector<Case>& all,
                                const std::vector<KnownFailure>& earlier) {
  const Reasons reasons = reasons_of(run, all, earlier);
  Json entries = Json::array();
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
    entries.push_back({{"cases", glob}, {"reason", *reason}});
  }
  return json_file({{"schema_version", kKnownFailuresVersion}, {"known_failures", entries}});
}

const KnownFailure* find_waiver(const std::vector<KnownFailure>& entries, const std::string& id) {
  for (const KnownFailure& entry : entries) {
    if (glob_matches(entry.cases, id)) return &entry;
  }
  return nullptr;
}

}  // namespace conform
