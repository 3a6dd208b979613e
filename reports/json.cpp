// The JSON report. It holds a whole RunResult, so that reading it back loses nothing.
#include "vectors/encoding/json.hpp"

#include "conformance/backend/description_json.hpp"
#include "conformance/results/selection.hpp"
#include "reports/json_causes.hpp"
#include "reports/release_0_1.hpp"
#include "reports/reports.hpp"
#include "reports/summary.hpp"

namespace conform {
namespace {

double rounded_seconds(double seconds) { return std::round(seconds * 1e4) / 1e4; }

void put(Json& json, const char* key, const std::string& text) {
  if (!text.empty()) json[key] = text;
}

Json evidence_json(const Evidence& evidence) {
  const Pattern& pattern = evidence.pattern;
  return {{"op", name(evidence.feature.op)},
          {"dtype", name(evidence.feature.dtype)},
          {"batched", evidence.batched},
          {"wrong", pattern.wrong},
          {"stream_length", pattern.stream_length},
          {"first_index", pattern.first_index},
          {"lanes", hex(DType::u64, pattern.lanes)},
          {"max_ulp", decimal(pattern.max_ulp)},
          {"all_fill", pattern.all_fill},
          {"all_zero", pattern.all_zero},
          {"all_other_form", pattern.all_other_form},
          {"hypotheses", evidence.hypotheses},
          {"trait", evidence.trait ? Json(name(*evidence.trait)) : Json()},
          {"look", name(evidence.grade.look)},
          {"constant", evidence.grade.is_constant},
          {"error", evidence.grade.error},
          {"worst", evidence.grade.worst},
          {"fast", evidence.grade.is_fast}};
}

Evidence read_evidence(const Field& field) {
  return {
      {read_op(field["op"]), field["dtype"].dtype()},
      field["batched"].flag(),
      {field["wrong"].natural(), field["stream_length"].natural(), field["first_index"].natural(),
       field["lanes"].bits(DType::u64), static_cast<u64>(field["max_ulp"].integer(0, UINT64_MAX)),
       field["all_fill"].flag(), field["all_zero"].flag(), field["all_other_form"].flag()},
      field["hypotheses"].text(),
      parse_enum<Trait>(field.text_or("trait", "")),
      {parse_enum<Look>(field.text_or("look", "")).value_or(Look::unclear),
       field.flag_or("constant", false), field.find("error") ? field["error"].number() : 0,
       field.text_or("worst", ""), field.flag_or("fast", false)}};
}

void write_failure(Json& json, const Failure& failure) {
  json["diagnosis"] = failure.diagnosis;
  json["replay"] = failure.command;
  json["symptom"] = name(failure.symptom);
  json["message"] = failure.message;
  put(json, "grounds", failure.grounds);
  put(json, "request", failure.request);
  put(json, "whole_request", failure.whole_request);
  if (failure.kind.feature) json["request_feature"] = name(*failure.kind.feature);
  json["elements"] = failure.elements;
  if (const auto& difference = failure.difference) {
    json["difference"] = {{"index", difference->index},       {"wrong", difference->wrong},
                          {"compared", difference->compared}, {"expected", difference->expected},
                          {"actual", difference->actual},     {"map", difference->map}};
  }
  if (failure.evidence) json["evidence"] = evidence_json(*failure.evidence);
  put(json, "log", failure.log);
  put(json, "program", failure.program);
  put(json, "replay_program", failure.saved);
}

Failure read_failure(const Field& field) {
  Failure failure{.symptom = field["symptom"].choice<Symptom>(),
                  .message = field["message"].text(),
                  .request = field.text_or("request", ""),
                  .elements = field["elements"].natural(),
                  .log = field.text_or("log", ""),
                  .program = field.text_or("program", ""),
                  .saved = field.text_or("replay_program", ""),
                  .diagnosis = field["diagnosis"].text(),
                  .command = field["replay"].text(),
                  .kind = {parse_feature(field.text_or("request_feature", ""))},
                  .grounds = field.text_or("grounds", ""),
                  .whole_request = field.text_or("whole_request", "")};
  if (const auto found = field.find("difference")) {
    const Field& difference = *found;
    failure.difference = {difference["index"].natural(),    difference["wrong"].natural(),
                          difference["compared"].natural(), difference["expected"].text(),
                          difference["actual"].text(),      difference["map"].text()};
  }
  if (const auto evidence = field.find("evidence")) failure.evidence = read_evidence(*evidence);
  if (failure.evidence) failure.kind.feature = failure.evidence->feature;
  return failure;
}

Json case_json(const CaseResult& result) {
  Json json{{"id", result.id}, {"rule", result.rule}, {"outcome", name(result.outcome)}};
  if (result.feature) json["feature"] = name(*result.feature);
  if (result.tier != Tier::quick) json["tier"] = name(result.tier);
  if (result.skip) json["skip"] = name(*result.skip);
  put(json, "lacks", name(result.lacks));
  put(json, "reason", result.reason);
  put(json, "observation", result.observation);
  if (result.compared > 0) json["compared"] = result.compared;
  if (rounded_seconds(result.seconds) > 0) json["seconds"] = rounded_seconds(result.seconds);
  if (result.fusing) json["fused"] = *result.fusing == Fusing::fused;
  if (const auto& errors = result.normal_errors) {
    json["normal_errors"] = {{"dtype", name(errors->dtype)},
                             {"worst", errors->worst},
                             {"where", errors->where},
                             {"histogram", errors->histogram}};
  }
  if (result.failure) write_failure(json, *result.failure);
  return json;
}

CaseResult read_case_result(const Field& field) {
  CaseResult result{field["id"].text(), field["rule"].text(), field["outcome"].choice<Outcome>(),
                    field.text_or("reason", ""), field.text_or("observation", "")};
  if (const auto tier = field.find("tier")) result.tier = tier->choice<Tier>();
  if (const auto feature = field.find("feature")) result.feature = parse_feature(feature->text());
  if (const auto skip = field.find("skip")) {
    result.skip = skip->choice<Skip>();
    result.lacks = parse_lack(field.text_or("lacks", ""));
  }
  if (const auto compared = field.find("compared")) result.compared = compared->natural();
  if (const auto seconds = field.find("seconds")) result.seconds = seconds->number();
  if (const auto fused = field.find("fused"))
    result.fusing = fused->flag() ? Fusing::fused : Fusing::unfused;
  if (const auto errors = field.find("normal_errors")) {
    result.normal_errors = {(*errors)["dtype"].dtype(), (*errors)["worst"].number(),
                            (*errors)["where"].text()};
    for (const Field& bin : (*errors)["histogram"].items())
      result.normal_errors->histogram.push_back(bin.natural());
  }
  if (is_failure(result.outcome) || field.find("symptom")) result.failure = read_failure(field);
  return result;
}

}  // namespace

std::string json_report(const RunResult& run) {
  Json json{{"schema_version", kReportVersion},
            {"verdict", name(run.verdict)},
            {"summary", verdict_line(run)},
            {"suite_version", run.suite_version},
            {"profile", run.profile}};
  write_selection(json, run.selection);
  json["backend"] = description_json(run.backend, run.profile);
  json["remarks"] = remarks_of(run);
  put(json, "message", run.message);
  json["interrupted"] = run.interrupted;
  json["stale_known_failures"] = run.stale_entries;
  put(json, "update_known_failures", run.update_command);
  json["requirements"] = run.requirements;
  json["notices"] = run.notices;
  json["run_failures"] = Json::array();
  for (const RunFailure& failure : run.run_failures) {
    json["run_failures"].push_back(
        {{"kind", name(failure.kind)}, {"message", failure.message}, {"log", failure.log}});
  }
  json["skipped"] = Json::object();
  for (const auto& [skip, count] : run.skips()) json["skipped"][name(skip)] = count;
  json["selected"] = run.selected;
  json["selection_digest"] = run.selection_digest;
  json["compared"] = total_of(run).compared;
  json["seconds"] = rounded_seconds(run.seconds);
  for (const char* list : {"causes", "findings", "rules", "cases"}) json[list] = Json::array();
  for (const Cause& cause : run.causes) json["causes"].push_back(cause_json(run, cause));
  for (const RuleText& rule : run.rules)
    json["rules"].push_back({{"id", rule.id}, {"sentence", rule.sentence}, {"spec", rule.spec}});
  std::map<const Finding*, size_t> numbers;
  for (const CaseResult& result : run.cases) {
    json["cases"].push_back(case_json(result));
    if (!result.failure || !result.failure->finding) continue;
    const auto [entry, is_new] = numbers.try_emplace(result.failure->finding.get(), numbers.size());
    if (is_new) json["findings"].push_back(finding_json(*entry->first));
    json["cases"].back()["finding"] = entry->second;
  }
  return json_file(json);
}

RunResult read_json_report(const Field& file) {
  file.require_version(kReportVersion);
  RunResult run{.suite_version = file["suite_version"].text(),
                .profile = file["profile"].text(),
                .selection = read_selection(file),
                .backend = read_description(file["backend"], file["profile"].text()),
                .verdict = file["verdict"].choice<Verdict>(),
                .message = file.text_or("message", ""),
                .interrupted = file["interrupted"].flag(),
                .stale_entries = file["stale_known_failures"].texts(),
                .selected = file["selected"].natural(),
                .selection_digest = file["selection_digest"].text(),
                .seconds = file["seconds"].number(),
                .update_command = file.text_or("update_known_failures", "")};
  if (const auto requirements = file.find("requirements")) run.requirements = requirements->texts();
  if (const auto notices = file.find("notices")) run.notices = notices->texts();
  if (const auto failures = file.find("run_failures")) {
    for (const Field& failure : failures->items()) {
      run.run_failures.push_back({failure["kind"].choice<RunFailure::Kind>(),
                                  failure["message"].text(), failure["log"].text()});
    }
  }
  for (const Field& rule : file["rules"].items()) {
    const auto spec = rule.find("spec");
    run.rules.push_back({rule["id"].text(), rule["sentence"].text(),
                         spec ? spec->texts() : std::vector<std::string>{}});
  }
  std::vector<std::shared_ptr<Finding>> findings;
  if (const auto list = file.find("findings")) {
    for (const Field& finding : list->items())
      findings.push_back(std::make_shared<Finding>(read_finding(finding)));
  }
  for (const Field& field : file["cases"].items()) {
    CaseResult& result = run.cases.emplace_back(read_case_result(field));
    if (const auto number = field.find("finding"); number && result.failure)
      result.failure->finding =
          findings[static_cast<size_t>(number->integer(0, Int{findings.size()} - 1))];
  }
  if (run.suite_version.starts_with("0.1."))
    std::for_each(run.cases.begin(), run.cases.end(), complete_from_release_0_1);
  return run;
}

}  // namespace conform
