// A backend declared in a JSON file: docs/manifests.md. Reading one runs nothing.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "harness/process/launch.hpp"

namespace conform {

inline constexpr int kManifestVersion = 1;

// With what it extends filled in, and its paths absolute.
struct Manifest {
  std::string name;
  std::string description;
  std::filesystem::path file;
  std::vector<std::filesystem::path> sources;  // those that it extends, and then `file`

  // A command, or else a plug-in.
  Launch launch;
  std::filesystem::path plugin;
  std::string module;  // the Python module that the command serves, if it was given as one

  std::string profile;
  std::string device;
  std::string impl;
  std::string known_failures;
  std::string if_missing;  // advice, for when the command or plug-in is not there
};

// Throws InputError.
Manifest load_manifest(const std::filesystem::path& file);

struct FoundManifest {
  std::string name;
  std::filesystem::path file;
  bool bundled = false;
};

// Every NAME.backend.json in the working directory, on CONFORM_BACKEND_PATH and in the
// installation, in that order. The first of a name hides the others.
std::vector<FoundManifest> find_manifests();

}  // namespace conform
