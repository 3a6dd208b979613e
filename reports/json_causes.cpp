#include "reports/json_causes.hpp"

#include "vectors/encoding/json.hpp"

#include "conformance/results/spec_numbers.hpp"

namespace conform {
namespace {

// Null for no request.
Json request_object(const std::string& text) {
  const Json json = Json::parse(text, nullptr, false);
  return json.is_object() ? json : Json();
}

}  // namespace

Json cause_json(const RunResult& run, const Cause& cause) {
  Json json{{"id", cause.id},
            {"text", cause.text},
            {"reproduced", cause.reproduced},
            {"layer", name(cause.layer)},
            {"count", cause.cases.size()},
            {"smallest", run.cases[cause.cases.front()].id},
            {"worst", run.cases[cause.worst].id},
            {"spec", spec_numbers(run, run.cases[cause.cases.front()], &cause)},
            {"conditions", cause.conditions},
            {"minimal", request_object(cause.minimal)}};
  if (cause.finding && !cause.finding->earlier.empty())
    json["earlier"] = request_object(cause.finding->earlier);
  return json;
}

Json finding_json(const Finding& finding) {
  Json conditions = Json::array();
  for (const auto& [factor, text, is_example, is_tiny, has_exceptions] : finding.conditions)
    conditions.push_back({{"factor", name(factor)},
                          {"text", text},
                          {"example", is_example},
                          {"tiny", is_tiny},
                          {"exceptions", has_exceptions}});
  Json dtypes = Json::array();
  for (const DType dtype : finding.dtypes) dtypes.push_back(name(dtype));
  return {
      {"id", finding.id},           {"text", finding.text},         {"layer", name(finding.layer)},
      {"op", name(finding.op)},     {"conditions", conditions},     {"features", finding.features},
      {"minimal", finding.minimal}, {"earlier", finding.earlier},   {"summary", finding.summary},
      {"outcome", finding.outcome}, {"elements", finding.elements}, {"command", finding.command},
      {"python", finding.python},   {"where", finding.where},       {"dtypes", dtypes}};
}

Finding read_finding(const Field& field) {
  Finding finding{.id = field["id"].text(),
                  .text = field["text"].text(),
                  .where = field.text_or("where", ""),
                  .layer = field["layer"].choice<Layer>(),
                  .op = read_op(field["op"]),
                  .features = field["features"].texts(),
                  .minimal = field["minimal"].text(),
                  .earlier = field["earlier"].text(),
                  .summary = field["summary"].text(),
                  .outcome = field["outcome"].text(),
                  .elements = field["elements"].natural(),
                  .command = field["command"].text(),
                  .python = field["python"].text()};
  for (const Field& condition : field["conditions"].items())
    finding.conditions.push_back({condition["factor"].choice<Factor>(), condition["text"].text(),
                                  condition.flag_or("example", false),
                                  condition.flag_or("tiny", false),
                                  condition.flag_or("exceptions", false)});
  if (const auto dtypes = field.find("dtypes")) {
    for (const Field& dtype : dtypes->items()) finding.dtypes.insert(dtype.dtype());
  }
  return finding;
}

}  // namespace conform
