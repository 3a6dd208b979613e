#include "harness/cli/minimal_calls.hpp"

#include <fmt/format.h>

#include "harness/drivers/installation.hpp"
#include "vectors/encoding/json.hpp"

namespace conform::cli {
namespace {

// A longer one is of use only from the JSON report.
constexpr size_t kLongestShown = 1500;

// JSON's strings, numbers, lists and objects are Python's too.
std::string python_lines(const Target& target, const std::vector<std::string>& requests) {
  std::string arguments = fmt::format("{}, {}", json_line(Json(target.manifest().module)),
                                      json_line(Json(target.profile())));
  for (const auto& [keyword, value] :
       {std::pair("device", target.manifest().device), {"impl", target.manifest().impl}}) {
    if (!value.empty()) arguments += fmt::format(", {}={}", keyword, json_line(Json(value)));
  }
  std::string lines = fmt::format("import os, sys; sys.path.append({})\n",
                                  json_line(Json(shared_folder("python").string())));
  if (const std::string& folder = target.manifest().launch.directory;
      !folder.empty() && folder != std::filesystem::current_path())
    lines += fmt::format("os.chdir({})\n", json_line(Json(folder)));
  lines += fmt::format("import conform; ask = conform.load({})\n", arguments);
  for (const std::string& request : requests) lines += fmt::format("print(ask({}))\n", request);
  return lines;
}

}  // namespace

void add_minimal_calls(RunResult& run, const Target& target, const std::string& program) {
  for (const CaseResult& result : run.cases) {
    Finding* finding = result.failure ? result.failure->finding.get() : nullptr;
    if (finding == nullptr || !finding->command.empty() ||
        finding->minimal.size() + finding->earlier.size() > kLongestShown)
      continue;
    const std::vector<std::string> requests = finding->requests();
    finding->command = target.command_line(
        {program, "eval"},
        {requests.size() == 1 ? requests[0] : fmt::format("[{}]", fmt::join(requests, ","))});
    if (!target.manifest().module.empty()) finding->python = python_lines(target, requests);
  }
}

}  // namespace conform::cli
