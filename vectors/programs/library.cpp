#include "vectors/programs/library.hpp"

#include <fmt/format.h>

#include "vectors/encoding/json.hpp"
#include "vectors/golden/generate.hpp"
#include "vectors/golden/ignored.hpp"
#include "vectors/programs/thread.hpp"
#include "vectors/programs/user_cases.hpp"

namespace conform {
namespace {

// `conform vectors generate` writes two index files, a manifest and a schema, beside its vectors.
enum class FileKind { vectors, program, requests, index };

FileKind kind_of_file(const Field& file) {
  if (file.find("cases")) return FileKind::vectors;
  if (file.find("steps")) return FileKind::program;
  if (file.find("requests")) return FileKind::requests;
  // What is none of these is left for the reader of programs to refuse.
  return file.find("files") || file.find("$schema") ? FileKind::index : FileKind::program;
}

void add_file(Library& library, const Field& file, const Profile& profile, const std::string& label,
              const std::string& id_prefix) {
  const FileKind kind = kind_of_file(file);
  if (kind == FileKind::requests) library.requests.push_back({label, file});
  if (kind == FileKind::program)
    library.programs.push_back({label, read_program_file(file, profile)});
  if (kind != FileKind::vectors) return;
  std::set<std::string> ids;
  for (Golden& golden : read_cases(file, profile)) {
    if (!ids.insert(golden.id).second)
      file.refuse(fmt::format("two cases have the id \"{}\"", excerpt(golden.id)));
    golden.id = id_prefix + golden.id;
    library.vectors.push_back(std::move(golden));
  }
}

bool is_for_other_profile(const Field& file, const Profile& profile) {
  const std::string named = file.text_or("profile", profile.name);
  return named != profile.name && (named == "laws" || profile_named_in(file).name == named);
}

}  // namespace

FileSet golden_files(const Profile& profile) {
  FileSet files;
  for (const std::string& topic : topic_names(profile)) {
    files[fmt::format("{}/{}.json", profile.name, topic)] =
        topic_file(profile, generate_topic(profile, topic));
  }
  if (!profile.has({Op::split})) return files;
  for (const auto& [label, source] : stateful_examples()) {
    files[fmt::format("{}/programs/{}.json", profile.name, label)] =
        thread_program(Field::parse(source, label, Spelling::protocol), profile).file;
  }
  return files;
}

Library load_golden(const std::filesystem::path& folder, const Profile& profile) {
  const Field manifest = Field::load(folder / "manifest.json");
  manifest.require_version(kVectorsVersion);
  Library library;
  for (const Field& entry : manifest["files"].items()) {
    const std::string listed = entry["path"].text();
    if (!listed.starts_with(profile.name + "/")) continue;
    const std::filesystem::path path = folder / listed;
    const std::string content = read_file(path);
    if (sha256(content) != entry["sha256"].text()) {
      throw InputError(path.string() + " does not match its SHA-256 in manifest.json");
    }
    add_file(library, Field::parse(content, path.string(), Spelling::protocol), profile,
             path.stem().string(), "");
  }
  if (library.vectors.empty()) manifest.refuse("it lists no vectors for " + profile.name);
  return library;
}

bool is_case_file(const std::filesystem::path& path) {
  // macOS leaves a "._" file beside each one that it copies.
  return is_json_file(path) && !path.filename().string().starts_with('.');
}

std::set<std::filesystem::path> case_files(const std::filesystem::path& folder) {
  std::set<std::filesystem::path> paths;
  try {
    if (std::filesystem::is_regular_file(folder)) return {folder};
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      if (is_case_file(entry.path()) && !entry.is_directory()) paths.insert(entry.path());
    }
  } catch (const std::filesystem::filesystem_error& error) {
    throw InputError(
        fmt::format("cannot read the folder {}: {}", folder.string(), error.code().message()));
  }
  return paths;
}

Library load_user_cases(const std::filesystem::path& folder, const Profile& profile) {
  Library library;
  for (const std::filesystem::path& path : case_files(folder)) {
    const Field file = Field::load(path);
    if (kind_of_file(file) == FileKind::index || is_for_other_profile(file, profile)) continue;
    const std::string label =
        (path == folder ? path.filename() : path.lexically_relative(folder)).replace_extension();
    add_file(library, file, profile, label, label + "/");
  }
  if (library.vectors.empty() && library.programs.empty() && library.requests.empty()) {
    throw InputError(
        fmt::format("{} holds no vectors or programs for {}", folder.string(), profile.name));
  }
  return library;
}

std::vector<std::string> ignored_in_cases(const std::filesystem::path& folder,
                                          const Profile& profile) {
  std::vector<std::string> phrases;
  std::map<std::string, size_t> other_profiles;
  for (const std::filesystem::path& path : case_files(folder)) {
    const Field file = Field::load(path);
    IgnoredMembers ignored(path.string());
    const FileKind kind = kind_of_file(file);
    if (kind == FileKind::index) {
      if (path.filename() != "manifest.json" && path.filename() != "schema.json")
        phrases.push_back(path.string() + ": ignored, since it has no \"cases\" and no \"steps\"");
    } else if (is_for_other_profile(file, profile)) {
      ++other_profiles[file["profile"].text()];
    } else if (kind == FileKind::vectors) {
      ignored.check_vectors(file);
    } else if (kind == FileKind::requests) {
      ignored.check_requests(file);
    } else {
      ignored.check_program(file);
    }
    for (const std::string& phrase : ignored.phrases()) phrases.push_back(phrase);
  }
  for (const auto& [other, count] : other_profiles) {
    phrases.push_back(fmt::format("{}: ignored {} for the profile {}", folder.string(),
                                  counted(count, "file"), other));
  }
  return phrases;
}

}  // namespace conform
