#include "harness/cli/target.hpp"

#include <fmt/format.h>

#include "conformance/tools/selftest.hpp"
#include "harness/cli/flags/values.hpp"
#include "harness/cli/terminal.hpp"
#include "harness/drivers/python.hpp"
#include "harness/drivers/transcript.hpp"

namespace conform::cli {
namespace {

void add_if_given(std::vector<std::string>& words, const char* flag, const std::string& value) {
  if (!value.empty()) words.push_back(fmt::format("{}={}", flag, value));
}

}  // namespace

Target::Target(const BackendFlags& flags, const std::vector<std::string>& command)
    : flags_(flags), command_(command), profile_(flags.profile) {
  if (!flags.name_one() && command.empty())
    throw InputError(
        "name a backend, with --backend=NAME, --python=MODULE or -- COMMAND; see `conform list "
        "backends`");
  if (flags.name_one() && !command.empty())
    throw InputError("give either --backend or -- COMMAND, not both");
  if (!flags.backend.empty() && !flags.python.empty())
    throw InputError("give either --backend or --python, not both");
  if (!profile_.empty()) require_known("profile", profile_, profile_names());
  if (!flags.python.empty()) {
    resolve_module(flags.python);
  } else if (command.empty()) {
    resolve(flags.backend);
  } else {
    manifest_.launch.command = command;
  }
  claim_backend_files(manifest_, transcript_);
  if (!flags.device.empty()) manifest_.device = flags.device;
  if (!flags.impl.empty()) manifest_.impl = flags.impl;
  if ((is_model_ || !transcript_.empty()) &&
      ((!flags.device.empty() && flags.device != "cpu") || !flags.impl.empty())) {
    throw InputError(flags.backend + " has no devices and no --impl");
  }
  if (profile_.empty()) profile_ = manifest_.profile.empty() ? kDefaultProfile : manifest_.profile;
  require_known(manifest_.file.empty() ? "profile" : "profile in " + manifest_.file.string(),
                profile_, profile_names());
}

void Target::resolve(const std::string& name) {
  const std::string after_colon = name.substr(name.find(':') + 1);
  if (name == "oracle") {
    is_model_ = true;
  } else if (name.starts_with("mutant:")) {
    resolve_mutant(after_colon);
  } else if (name.starts_with("lawful:")) {
    is_model_ = true;
    dialect_ = &row_named("lawful backend", after_colon, lawful_dialects());
  } else if (name.starts_with("replay:")) {
    transcript_ = after_colon;
    const TranscriptHeader header = TranscriptBackend::read_header(transcript_);
    if (!profile_.empty() && profile_ != header.profile)
      throw InputError(
          fmt::format("{} was recorded with --profile={}", after_colon, header.profile));
    profile_ = header.profile;
    own_selection_ = header.selection;
  } else if (is_json_file(name)) {
    manifest_ = load_manifest(name);
  } else if (name.find('/') != std::string::npos || name.ends_with(".so")) {
    std::error_code ignored;
    if (std::filesystem::is_directory(name, ignored)) {
      throw InputError(
          fmt::format("{} is a folder; name the NAME.backend.json or the plug-in in it", name));
    }
    if (!std::filesystem::is_regular_file(name, ignored))
      throw InputError(fmt::format("the plug-in {} does not exist, or is not a file", name));
    manifest_.plugin = std::filesystem::absolute(name);
  } else {
    resolve_by_name(name);
  }
}

void Target::resolve_module(const std::string& module) {
  manifest_.module = module;
  manifest_.launch = python_launch({"serve", module});
  manifest_.if_missing = "name a Python interpreter in CONFORM_PYTHON";
}

// Python is asked for its entry points only if no manifest has the name.
void Target::resolve_by_name(const std::string& name) {
  const auto found = find_manifests();
  const auto first = std::find_if(found.begin(), found.end(),
                                  [&](const FoundManifest& one) { return one.name == name; });
  if (first == found.end()) {
    auto others = python_backends();
    for (const FoundManifest& one : found) others.push_back({one.name, ""});
    others.push_back({"oracle", ""});
    return resolve_module(row_named("backend", name, others).value);
  }
  const auto is_hidden = [&](const FoundManifest& other) {
    return other.name == name && other.bundled;
  };
  if (!first->bundled && std::any_of(found.begin(), found.end(), is_hidden))
    complain(fmt::format("using {}, not the bundled backend of that name", first->file.string()));
  manifest_ = load_manifest(first->file);
}

// Left to itself, a mutant runs where its fault can show.
void Target::resolve_mutant(const std::string& name) {
  is_model_ = true;
  mutant_ = &row_named("mutant", name, all_mutants());
  for (const std::string& candidate : profile_names()) {
    if (profile_.empty() && can_catch(*mutant_, profile_for(candidate, {}))) profile_ = candidate;
  }
  if (mutant_->rule.ends_with("/huge"))
    own_selection_ = {.tier = Tier::huge, .filters = {mutant_->rule + "/*"}};
}

std::string Target::command_line(std::vector<std::string> words,
                                 const std::vector<std::string>& more) const {
  add_if_given(words, "--backend", flags_.backend);
  add_if_given(words, "--python", flags_.python);
  add_if_given(words, "--device", flags_.device);
  add_if_given(words, "--impl", flags_.impl);
  add_if_given(words, "--profile", flags_.profile);
  if (flags_.timeout) words.push_back(fmt::format("--timeout={}", *flags_.timeout));
  words.insert(words.end(), more.begin(), more.end());
  if (!command_.empty()) words.emplace_back("--");
  words.insert(words.end(), command_.begin(), command_.end());
  return shell_command(words);
}

Profile profile_of(const Target& target, Backend& backend) {
  return profile_for(target.profile(),
                     target.profile() == kLawsProfile ? backend.describe() : Description{});
}

}  // namespace conform::cli
