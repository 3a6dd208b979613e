#include <fmt/format.h>

#include <unistd.h>
#include <future>
#include <sstream>

#include "conformance/run/select.hpp"
#include "conformance/tools/selftest.hpp"
#include "harness/cli/gate.hpp"
#include "harness/cli/terminal.hpp"
#include "harness/drivers/python.hpp"
#include "vectors/encoding/suggestion.hpp"
#include "vectors/encoding/text.hpp"

namespace conform::cli {
namespace {

struct ListFlags {
  std::string profile;
  SelectionFlags selection;
  std::vector<std::string> case_folders;

  [[nodiscard]] std::optional<Profile> chosen() const {
    if (profile.empty()) return std::nullopt;
    require_known("profile", profile, profile_names());
    return profile_for(profile, {});
  }
};

void list_rules(const ListFlags& flags) {
  const auto profile = flags.chosen();
  // A rule about an operation that the profile lacks has no case.
  std::set<std::string_view> with_cases{kUserVectorsRule, kUserProgramsRule};
  for (const Case& one : profile ? gate_cases(*profile) : std::vector<Case>{})
    with_cases.insert(one.rule->id);
  for (const Rule& rule : all_rules()) {
    if (profile && !(rule.applies_to(*profile) && with_cases.contains(rule.id))) continue;
    print(fmt::format("{:<41} {:<11} {} [{}]{}\n", rule.id, name(rule.kind), rule.sentence,
                      fmt::join(rule.spec, ", "),
                      rule.trait ? " Needs the trait " + name(*rule.trait) + "." : ""));
  }
}

void list_cases(const ListFlags& flags) {
  const auto cases = gate_cases(flags.chosen().value_or(oracle_profile("")), flags.case_folders);
  const Selection selection = flags.selection.resolve();
  for (const Case* one : narrow_cases(select_cases(cases, selection), selection))
    print(printable(one->id) + "\n");
}

void list_profiles(const ListFlags& /*flags*/) {
  for (const std::string& profile : profile_names()) {
    print(fmt::format("{:<24} {}{}\n", profile, profile_for(profile, {}).summary,
                      profile == kDefaultProfile ? " (default)" : ""));
  }
}

void list_mutants(const ListFlags& flags) {
  const auto profile = flags.chosen();
  for (const Mutant& mutant : all_mutants()) {
    if (profile && !can_catch(mutant, *profile)) continue;
    print(fmt::format("{:<36} {:<23} {}\n", mutant.name, name(mutant.kind), mutant.rule));
  }
}

bool is_on_path(const Launch& launch) {
  const std::filesystem::path program = launch.command.front();
  if (program.has_parent_path()) return access((launch.directory / program).c_str(), X_OK) == 0;
  const char* variable = std::getenv("PATH");
  std::istringstream folders(variable != nullptr ? variable : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (access((folder / program).c_str(), X_OK) == 0) return true;
  }
  return false;
}

// Only a bundled backend is asked. Any other manifest runs when it is named, and not before.
std::string state_of(const FoundManifest& found) {
  try {
    const Target target({.backend = found.file.string()}, {});
    const Manifest& manifest = target.manifest();
    if (found.bundled) {
      const auto backend = target.connect();
      return fmt::format("{:<12} {}; on {}", "ready", manifest.description,
                         backend->describe().device);
    }
    const bool is_plugin = !manifest.plugin.empty();
    if (is_plugin ? !std::filesystem::exists(manifest.plugin) : !is_on_path(manifest.launch)) {
      throw BackendUnavailable(
          (is_plugin ? manifest.plugin.string() : manifest.launch.command.front()) +
          " is not there");
    }
    return fmt::format("{:<12} {}; it runs only when named", "found", found.file.string());
  } catch (const InputError& error) {
    return fmt::format("{:<12} {}", "broken", error.what());
  } catch (const std::runtime_error& error) {
    return fmt::format("{:<12} {}", "unavailable", error.what());
  }
}

void list_backends(const ListFlags& /*flags*/) {
  std::vector<std::pair<std::string, std::future<std::string>>> states;
  std::set<std::string> seen;
  for (const FoundManifest& found : find_manifests()) {
    // Frameworks take seconds to start, so all are asked at once.
    if (seen.insert(found.name).second)
      states.emplace_back(found.name, std::async(std::launch::async, state_of, found));
  }
  for (auto& [backend, state] : states)
    print(printable(fmt::format("{:<14} {}", backend, state.get())) + "\n");
  for (const auto& [backend, module] : python_backends()) {
    if (seen.insert(backend).second)
      print(printable(fmt::format("{:<14} {:<12} the Python module {}; it runs only when named",
                                  backend, "found", module)) +
            "\n");
  }
  print(fmt::format("{:<14} {:<12} The reference itself, as are mutant:NAME and lawful:NAME\n",
                    "oracle", "ready"));
}

}  // namespace

void add_list(Command& root) {
  const auto flags = std::make_shared<ListFlags>();
  Command list = root.add("list", "List rules, cases, backends, profiles or mutants");
  list.examples({"conform list backends", "conform list cases --filter='batching/*'"});
  const auto add = [&](const char* what, const char* summary, void (*show)(const ListFlags&)) {
    Command command = list.add(what, summary);
    command.does([flags, show](const Invocation&) {
      show(*flags);
      return Exit::passed;
    });
    return command;
  };
  add("rules", "Each rule's id, kind, sentence and numbers in the specification", list_rules)
      .option("--profile", flags->profile, "Only this profile's");
  Command cases = add("cases", "The id of each case that `conform run` would take", list_cases);
  cases.option("--profile", flags->profile, "The profile")
      .option("--cases", flags->case_folders, "Add the cases in this file, or in this folder");
  add_tier_flag(cases, flags->selection);
  add_feature_flags(cases, flags->selection);
  add_selection_flags(cases, flags->selection);
  add("backends", "Which can run here, and why not", list_backends);
  add("profiles", "The contracts", list_profiles);
  add("mutants", "Each mutant's name, kind of fault, and the rule that catches it", list_mutants)
      .option("--profile", flags->profile, "Only this profile's");
}

}  // namespace conform::cli
