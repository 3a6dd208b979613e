#include "conformance/result.hpp"

#include "vectors/digest.hpp"

namespace conform {

std::string name(NormalClass normal) { return normal == NormalClass::strict ? "strict" : "fast"; }

std::string name(Tier tier) {
  constexpr std::array kNames{"quick", "full", "huge"};
  return kNames[static_cast<size_t>(tier)];
}

std::string name(Outcome outcome) {
  constexpr std::array kNames{"pass",           "fail",    "crash",         "timeout",
                              "protocol-error", "skipped", "known-failure", "not-run"};
  return kNames[static_cast<size_t>(outcome)];
}

std::string name(Verdict verdict) {
  constexpr std::array kNames{"conformant", "partial", "failed", "unavailable"};
  return kNames[static_cast<size_t>(verdict)];
}

std::string name(Layer layer) {
  constexpr std::array kNames{"block", "key derivation", "bits", "transform", "layout", "other"};
  return kNames[static_cast<size_t>(layer)];
}

std::string name(Symptom symptom) {
  constexpr std::array kNames{
      "wrong-values",      "law-broken",       "key-changed",      "wrote-outside",
      "wrong-shape",       "accepted-invalid", "refused-valid",    "error-reply",
      "missing-operation", "hidden-state",     "compiled-differs", "crash",
      "timeout",           "protocol-error",   "wrong-profile",    "unexpected-pass"};
  return kNames[static_cast<size_t>(symptom)];
}

NormalErrors combined(NormalErrors all, const NormalErrors& more) {
  if (more.worst > all.worst) std::tie(all.worst, all.where) = std::tie(more.worst, more.where);
  all.histogram.resize(std::max(all.histogram.size(), more.histogram.size()));
  for (size_t bin = 0; bin < more.histogram.size(); ++bin)
    all.histogram[bin] += more.histogram[bin];
  return all;
}

size_t RunResult::count(Outcome outcome) const {
  return std::count_if(cases.begin(), cases.end(),
                       [&](const CaseResult& result) { return result.outcome == outcome; });
}

size_t RunResult::failures() const {
  return std::count_if(cases.begin(), cases.end(),
                       [](const CaseResult& result) { return is_failure(result.outcome); });
}

bool RunResult::unanswered() const {
  return std::any_of(cases.begin(), cases.end(), [](const CaseResult& result) {
    return result.reason == NotRecorded::kReason;
  });
}

Verdict verdict_of(const RunResult& run) {
  if (run.interrupted || run.failures() > 0 || run.count(Outcome::not_run) > 0 ||
      !run.stale_entries.empty()) {
    return Verdict::failed;
  }
  const bool narrowed =
      run.selection.narrows() || run.selection.shard || run.unanswered() || run.is_sweep();
  return narrowed || run.count(Outcome::known_failure) > 0 ? Verdict::partial : Verdict::conformant;
}

std::string digest_of_ids(const std::vector<std::string>& ids) {
  std::string lines;
  for (const std::string& id : ids) lines.append(id).append("\n");
  return sha256(lines).substr(0, 16);
}

std::string family_of(const std::string& id) { return id.substr(0, id.find('/')); }

}  // namespace conform
