#include "harness/drivers/manifest.hpp"

#include <fmt/format.h>

#include <set>
#include <sstream>

#include "harness/drivers/installation.hpp"
#include "harness/drivers/python.hpp"
#include "vectors/encoding/field.hpp"
#include "vectors/encoding/placeholders.hpp"
#include "vectors/encoding/suggestion.hpp"

namespace conform {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSuffix = ".backend.json";
constexpr size_t kMaxManifestBytes = size_t{1} << 20;
constexpr size_t kLongestChain = 16;

std::string variable_or(const char* variable, const char* fallback) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value != '\0' ? value : fallback;
}

std::string name_of_file(const fs::path& file) {
  const std::string name = file.filename().string();
  return name.ends_with(kSuffix) ? name.substr(0, name.size() - kSuffix.size())
                                 : file.stem().string();
}

// A manifest that cannot be read goes by its file's name, and is an error only when it is named.
std::string declared_name(const fs::path& file) {
  try {
    return Field::load(file, kMaxManifestBytes).text_or("name", name_of_file(file));
  } catch (const InputError&) {
    return name_of_file(file);
  }
}

std::vector<FoundManifest> manifests_in(const fs::path& folder, bool bundled) {
  std::set<fs::path> files;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename().string();
    if (name.ends_with(kSuffix) && !name.starts_with('.') && entry.is_regular_file(ignored))
      files.insert(fs::absolute(entry.path()).lexically_normal());
  }
  std::vector<FoundManifest> found;
  found.reserve(files.size());
  for (const fs::path& file : files) found.push_back({declared_name(file), file, bundled});
  return found;
}

std::string expanded(const Field& field, const fs::path& here) {
  const std::map<std::string, std::string> values{{"${here}", here.string()},
                                                  {"${cwd}", fs::current_path().string()},
                                                  {"${python}", python_interpreter()}};

  std::string text = field.text();
  if (text.find('\0') != std::string::npos) field.refuse("it holds a zero byte");
  return replace_all(text, values);
}

class ManifestLoader {
 public:
  Manifest load(const fs::path& given) {
    const Field file = Field::load(given, kMaxManifestBytes);
    std::error_code ignored;
    chain_.push_back(fs::weakly_canonical(fs::absolute(given), ignored));
    const fs::path path = chain_.back();
    const fs::path here = path.parent_path();
    file.require_version(kManifestVersion);
    file.allow_only({"schema_version", "name", "description", "extends", "command", "directory",
                     "plugin", "python", "environment", "profile", "device", "impl",
                     "known_failures", "if_missing"});

    const auto parent = file.find("extends");
    Manifest manifest = parent ? load(parent_of(*parent, here)) : Manifest{};
    manifest.file = path;
    manifest.sources.push_back(path);
    manifest.name = file.text_or("name", name_of_file(given));
    for (const auto& [member, target] : {std::pair{"description", &manifest.description},
                                         {"profile", &manifest.profile},
                                         {"device", &manifest.device},
                                         {"impl", &manifest.impl},
                                         {"if_missing", &manifest.if_missing}}) {
      *target = file.text_or(member, *target);
    }
    if (const auto list = file.find("known_failures"))
      manifest.known_failures = (here / expanded(*list, here)).string();
    read_launch(file, here, manifest);
    return manifest;
  }

 private:
  static void read_launch(const Field& file, const fs::path& here, Manifest& manifest) {
    Launch& launch = manifest.launch;
    const auto command = file.find("command");
    const auto plugin = file.find("plugin");
    const auto module = file.find("python");
    if (command && plugin) file.refuse(R"(it has both "command" and "plugin")");
    if (module && (command || plugin))
      file.refuse(R"("python" takes the place of "command" and "plugin")");
    if (command || plugin) manifest.module.clear();
    if (module) {
      manifest.module = expanded(*module, here);
      const Launch serving = python_launch({"serve", manifest.module});
      launch.command = serving.command;
      launch.environment.insert(serving.environment.begin(), serving.environment.end());
      launch.directory = here.string();
      manifest.plugin.clear();
    } else if (command) {
      launch.command.clear();
      for (const Field& word : command->items()) launch.command.push_back(expanded(word, here));
      if (launch.command.empty()) command->refuse("it names no program");
      launch.directory = here.string();
      manifest.plugin.clear();
    } else if (plugin) {
      manifest.plugin = (here / expanded(*plugin, here)).lexically_normal();
      launch.command.clear();
      launch.directory.clear();
    } else if (!file.find("extends")) {
      file.refuse("it needs \"command\", \"plugin\", \"python\" or \"extends\"");
    }
    if (const auto directory = file.find("directory")) {
      launch.directory = (here / expanded(*directory, here)).string();
      if (!fs::is_directory(launch.directory))
        directory->refuse(launch.directory + " is not a folder");
    }
    if (const auto environment = file.find("environment")) {
      for (const auto& [variable, value] : environment->members())
        launch.environment[variable] = expanded(value, here);
    }
  }

  // A name is looked for beside the manifest first. A manifest may extend one that it hides.
  [[nodiscard]] fs::path parent_of(const Field& field, const fs::path& here) const {
    const std::string wanted = field.text();
    if (chain_.size() >= kLongestChain)
      field.refuse(fmt::format("more than {} manifests extend each other", kLongestChain));
    auto candidates = is_json_file(wanted) ? std::vector<FoundManifest>{{wanted, here / wanted}}
                                           : manifests_in(here, false);
    for (FoundManifest& found : find_manifests()) candidates.push_back(std::move(found));

    std::vector<std::string> names;
    for (const FoundManifest& candidate : candidates) {
      names.push_back(candidate.name);
      std::error_code ignored;
      if (candidate.name == wanted &&
          std::count(chain_.begin(), chain_.end(), fs::weakly_canonical(candidate.file, ignored)) ==
              0) {
        return candidate.file;
      }
    }
    if (std::count(names.begin(), names.end(), wanted) > 0)
      field.refuse(fmt::format("extending \"{}\" makes a cycle", wanted));
    field.refuse(unknown_name("manifest", wanted, names));
  }

  std::vector<fs::path> chain_;
};

}  // namespace

Manifest load_manifest(const fs::path& file) { return ManifestLoader().load(file); }

std::vector<FoundManifest> find_manifests() {
  std::vector<FoundManifest> all;
  std::set<fs::path> folders;
  const auto add = [&](const fs::path& folder, bool bundled) {
    std::error_code ignored;
    if (!folders.insert(fs::weakly_canonical(folder, ignored)).second) return;
    for (FoundManifest& found : manifests_in(folder, bundled)) all.push_back(std::move(found));
  };
  add(".", false);
  std::istringstream path(variable_or("CONFORM_BACKEND_PATH", ""));
  for (std::string folder; std::getline(path, folder, ':');) add(folder, false);
  add(shared_folder("backends"), true);
  return all;
}

}  // namespace conform
