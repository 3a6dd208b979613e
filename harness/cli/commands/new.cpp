#include <fmt/format.h>

#include <algorithm>

#include "harness/cli/command.hpp"
#include "harness/cli/flags/values.hpp"
#include "harness/cli/terminal.hpp"
#include "harness/drivers/installation.hpp"
#include "vectors/encoding/placeholders.hpp"
#include "vectors/encoding/suggestion.hpp"
#include "vectors/encoding/text.hpp"
#include "vectors/programs/library.hpp"

namespace conform::cli {
namespace {

// Leaves room for ".backend.json" in a file name of 255 bytes.
constexpr size_t kLongestBackendName = 200;

struct Starter {
  std::string language;
  // Below share/conform/templates. A later folder's file takes the place of an earlier one's,
  // but each README-more.md is added to the README. @PROFILE@ and @RULES@ are those of a
  // StarterProfile.
  std::vector<std::string> folders;
  std::string generator;  // the file that the user replaces
  std::string needs;
  std::string install;  // a command for what a CI runner lacks of that, or empty
  std::string build;    // a command, or empty
  std::string traits;   // those that it declares, as words of --require
};

struct StarterProfile {
  std::string name;
  std::string rules;  // whose refusals and batching it has
};

// The first is the default.
const std::vector<StarterProfile> kStarterProfiles{{.name = "torch-philox4x32", .rules = "torch"},
                                                   {.name = "jax-threefry2x32", .rules = "jax"},
                                                   {.name = "laws", .rules = "jax"}};

const std::vector<Starter>& starters() {
  static const std::vector<Starter> all{
      {.language = "c",
       .folders = {"every", "plugin", "rules/@RULES@/plugin", "generators/@PROFILE@/plugin", "c"},
       .generator = "generator.h",
       .needs = "a C compiler and make",
       .build = "make",
       .traits = "views"},
      {.language = "cuda",
       .folders = {"every", "plugin", "rules/@RULES@/plugin", "generators/@PROFILE@/plugin",
                   "cuda"},
       .generator = "generator.h",
       .needs = "the CUDA Toolkit, make and a GPU",
       .build = "make",
       .traits = "views"},
      {.language = "opencl",
       .folders = {"every", "plugin", "rules/@RULES@/plugin", "generators/@PROFILE@/plugin",
                   "opencl"},
       .generator = "generator.h",
       .needs = "a C compiler, make, OpenCL's headers and loader, and a driver for OpenCL 1.2",
       .install =
           "sudo apt-get update && sudo apt-get install -y ocl-icd-opencl-dev pocl-opencl-icd",
       .build = "make",
       .traits = "views"},
      {.language = "python",
       .folders = {"every", "python", "generators/@PROFILE@/python"},
       .generator = "generator.py",
       .needs = "NumPy, in `python3` or in the interpreter that `CONFORM_PYTHON` names",
       .install = "pip install numpy"},
      {.language = "javascript",
       .folders = {"every", "javascript", "rules/@RULES@/javascript",
                   "generators/@PROFILE@/javascript"},
       .generator = "generator.mjs",
       .needs = "Node.js 18 or later"},
      {.language = "rust",
       .folders = {"every", "rust", "rules/@RULES@/rust", "generators/@PROFILE@/rust"},
       .generator = "src/generator.rs",
       .needs = "Cargo, and the crate serde_json",
       .build = "cargo build --release --target-dir=target"}};
  return all;
}

// Between double quotes, C, Python, JavaScript and Rust all read this back as `text`.
std::string string_body(const std::string& text) {
  return replace_all(text, {{"\\", "\\\\"}, {"\"", "\\\""}});
}

std::string backend_name_of(const std::filesystem::path& folder) {
  const auto full = std::filesystem::absolute(folder).lexically_normal();
  std::string name = (full.has_filename() ? full : full.parent_path()).filename().string();
  if (name.empty() || name.size() > kLongestBackendName || printable(name) != name) {
    throw InputError(
        fmt::format("the backend is named after its folder, so \"{}\" needs a name of 1 to {} "
                    "bytes of printable UTF-8",
                    excerpt(folder.string()), kLongestBackendName));
  }
  return name;
}

FileSet starter_files(const Starter& starter, const std::map<std::string, std::string>& values) {
  FileSet files;
  for (const std::string& part : starter.folders) {
    const auto root = shared_folder("templates") / fill_placeholders(part, values);
    std::error_code error;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(root, error)) {
      // pip compiles the templates that it installs.
      if (!entry.is_regular_file() || entry.path().extension() == ".pyc") continue;
      const std::string path = entry.path().lexically_relative(root).string();
      const std::string text = fill_placeholders(read_file(entry.path()), values);
      if (path == "README-more.md") {
        files["README.md"] += "\n" + text;
      } else {
        files[path] = text;
      }
    }
    if (error) {
      throw InputError(fmt::format("cannot read the templates in {}: {}; install conform again",
                                   root.string(), error.message()));
    }
  }
  return files;
}

// Looks at every path first, so that a refusal leaves the folder as it was.
void require_room(const std::filesystem::path& folder, const FileSet& files) {
  namespace fs = std::filesystem;
  for (const auto& [path, content] : files) {
    std::error_code ignored;
    for (fs::path part = path; !part.empty(); part = part.parent_path()) {
      if (fs::exists(fs::symlink_status(folder / part, ignored)) &&
          (part == path || !fs::is_directory(folder / part, ignored))) {
        throw InputError(fmt::format("{} exists, and nothing was written; choose a new folder",
                                     (folder / part).string()));
      }
    }
  }
}

Exit write_starter(const std::filesystem::path& folder, const Starter& starter,
                   const StarterProfile& profile, std::string program) {
  const std::string name = backend_name_of(folder);
  const std::string manifest = name + ".backend.json";
  const auto commands = [&](const std::string& conform, const std::string& indent) {
    return (starter.build.empty() ? "" : indent + starter.build + "\n") + indent +
           shell_command({conform, "run", "--backend=./" + manifest});
  };
  const std::string required =
      "conformant,uniform-f32,normal-f32" + (starter.traits.empty() ? "" : "," + starter.traits);
  FileSet files = starter_files(
      starter, {{"NAME", string_body(name)},
                {"GENERATOR", starter.generator},
                {"NEEDS", starter.needs},
                {"PROFILE", profile.name},
                {"RULES", profile.rules},
                {"INSTALL", starter.install.empty() ? "" : "          " + starter.install + "\n"},
                {"BUILD", starter.build.empty() ? "" : starter.build + " && "},
                {"REQUIRE", required},
                {"COMMANDS", commands("conform", "    ")}});
  files[manifest] = std::move(files.extract("backend.json").mapped());
  require_room(folder, files);
  for (const auto& [path, content] : files) write_file(folder / path, content);

  // Both must still mean the same to a shell that has changed its folder.
  if (program.find('/') != std::string::npos) {
    program = std::filesystem::absolute(program).lexically_normal().string();
  }
  const std::string place = (folder.string().starts_with('-') ? "./" : "") + folder.string();
  print(fmt::format("wrote {} to {}\n\nGate it as it is:\n\n  {}\n{}\n\n",
                    counted(files.size(), "file"), printable(place), shell_command({"cd", place}),
                    commands(program, "  ")));
  print(fmt::format("Then put your own generator in {}.\n", starter.generator));
  return Exit::passed;
}

}  // namespace

void add_new(Command& root) {
  const auto folder = std::make_shared<std::string>();
  const auto language = std::make_shared<std::string>();
  const auto profile = std::make_shared<std::string>(kStarterProfiles.front().name);
  root.add("new", "Write a backend that passes the gate, to put your own generator in")
      .required("folder", *folder, "Where to write it; the backend takes this folder's name")
      .required("--lang", *language, "c, cuda, opencl, python, javascript or rust")
      .option("--profile", *profile,
              "torch-philox4x32 (the default), jax-threefry2x32, or laws for a generator of your "
              "own design")
      .examples({"conform new my-rng --lang=rust",
                 "conform new my-jax --lang=c --profile=jax-threefry2x32"})
      .does([folder, language, profile](const Invocation& invocation) {
        return write_starter(
            *folder, row_named("language", *language, starters(), &Starter::language),
            row_named("template profile", *profile, kStarterProfiles), invocation.program);
      });
}

}  // namespace conform::cli
