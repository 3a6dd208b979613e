#include <fmt/format.h>

#include "conformance/tools/answers.hpp"
#include "conformance/tools/freeze.hpp"
#include "harness/cli/ending.hpp"
#include "harness/cli/flags/call.hpp"
#include "harness/cli/target.hpp"
#include "harness/cli/terminal.hpp"
#include "harness/drivers/installation.hpp"
#include "reports/summary.hpp"
#include "vectors/encoding/drafts.hpp"
#include "vectors/encoding/suggestion.hpp"
#include "vectors/encoding/text.hpp"
#include "vectors/export/custom.hpp"
#include "vectors/export/folder.hpp"
#include "vectors/export/npy.hpp"
#include "vectors/export/source.hpp"
#include "vectors/golden/generate.hpp"

namespace conform::cli {
namespace {

// More would bury the first, which is usually the simplest.
constexpr size_t kAnswersShown = 10;

struct VectorFlags {
  BackendFlags backend;  // `check` takes its profile alone
  std::vector<std::string> topics;
  std::vector<std::string> seeds;
  std::vector<std::string> shapes;
  std::string out = "conform-vectors";
  std::string format = "json";
  std::string file;
  bool partial = false;

  [[nodiscard]] bool custom() const { return !seeds.empty() || !shapes.empty(); }
  [[nodiscard]] bool chooses_topics() const { return custom() || !topics.empty(); }
};

// Those of `known` that the flags ask for, in its order.
std::vector<std::string> chosen_topics(const VectorFlags& flags, std::vector<std::string> known) {
  const auto chosen =
      known_items(flags.custom() ? "topic for --seed and --shape" : "topic", flags.topics, known);
  std::erase_if(known, [&](const std::string& topic) {
    return !chosen.empty() && std::count(chosen.begin(), chosen.end(), topic) == 0;
  });
  return known;
}

std::set<Int> seeds_of(const VectorFlags& flags, Bounds bounds) {
  std::set<Int> seeds;
  for (const std::string& list : flags.seeds) {
    for (const std::string& seed : split_list(list))
      seeds.insert(parse_integer("--seed", seed, bounds.min, bounds.max));
  }
  return seeds;
}

std::set<Shape> shapes_of(const VectorFlags& flags) {
  std::set<Shape> shapes;
  for (const std::string& shape : flags.shapes) shapes.insert(parse_shape("--shape", shape));
  return shapes;
}

std::vector<Topic> topics_for(const VectorFlags& flags, const Profile& profile) {
  if (!flags.custom()) {
    std::vector<Topic> topics;
    for (const std::string& topic : chosen_topics(flags, topic_names(profile))) {
      topics.push_back(generate_topic(profile, topic));
    }
    return topics;
  }
  return custom_topics(profile, chosen_topics(flags, operation_names(profile.features)),
                       seeds_of(flags, profile.seeds), shapes_of(flags));
}

FileSet files_of(const VectorFlags& flags, const Profile& profile,
                 const std::vector<Topic>& topics) {
  if (flags.format == "npy") return npy_files(profile, topics);
  if (flags.format != "json") {
    return source_files(profile, topics, flags.format, shared_folder("skeletons"));
  }
  FileSet files;
  for (const Topic& topic : topics) {
    files[fmt::format("{}/{}.json", profile.name, topic.name)] = topic_file(profile, topic);
  }
  return files;
}

FileSet oracle_files(const VectorFlags& flags) {
  const bool all_topics = flags.format == "json" && !flags.chooses_topics();
  const bool whole_set = all_topics && flags.backend.profile.empty();
  FileSet files;
  if (whole_set) {
    for (const Profile& profile : oracle_profiles()) files.merge(golden_files(profile));
  } else {
    const Profile& profile = oracle_profile(flags.backend.profile);
    files =
        all_topics ? golden_files(profile) : files_of(flags, profile, topics_for(flags, profile));
  }
  // The manifest lists golden vectors only, so a user's own can never change what the gate loads.
  if (flags.format == "json" && !flags.custom())
    files["manifest.json"] = updated_manifest(flags.out, files, !whole_set);
  return files;
}

// Empty if the backend failed, which has then been said.
std::optional<FileSet> frozen_files(const VectorFlags& flags, const Invocation& invocation) {
  constexpr u64 kMostFrozen = u64{1} << 22;
  const Target target(flags.backend, invocation.command);
  FreezePlan plan{.seeds = seeds_of(flags, {-pow2(63), UINT64_MAX}), .shapes = shapes_of(flags)};
  Int values = 0;
  for (const Shape& shape : plan.shapes)
    values += Int{element_count(shape)} * std::max<size_t>(plan.seeds.size(), 1);
  if (values > kMostFrozen)
    throw InputError(
        fmt::format("these seeds and shapes make {} values for each dtype, and the limit is {}",
                    decimal(values), kMostFrozen));
  const auto backend = target.connect();
  const Profile profile = profile_of(target, *backend);
  plan.operations = chosen_topics(flags, operation_names(backend->describe().features));
  const auto frozen = freeze(*backend, profile, plan);
  if (const auto* failure = std::get_if<Failure>(&frozen)) {
    complain(fmt::format("nothing was frozen: {}{}", failure->message,
                         failure->request.empty() ? "" : "; the request was " + failure->request),
             failure->log);
    return std::nullopt;
  }
  if (!accept_ending(backend->finish())) return std::nullopt;
  return files_of(flags, profile, std::get<std::vector<Topic>>(frozen));
}

Exit generate_vectors(const VectorFlags& flags, const Invocation& invocation) {
  namespace fs = std::filesystem;
  auto formats = source_languages();
  formats.insert(formats.begin(), {"json", "npy"});
  require_known("format", flags.format, formats);
  const bool json = flags.format == "json";
  const fs::path out = flags.out;
  if (json) require_own_index(out);

  const BackendFlags& backend = flags.backend;
  const bool freezes = backend.name_one() || !invocation.command.empty();
  if (!freezes && (!backend.device.empty() || !backend.impl.empty() || backend.timeout))
    throw InputError(
        "--device, --impl and --timeout need a backend to freeze; name one with --backend");
  std::optional<FileSet> made = freezes ? frozen_files(flags, invocation) : oracle_files(flags);
  if (!made) return Exit::failed;
  FileSet& files = *made;
  if (json) files["schema.json"] = read_file(shared_folder("vectors") / "schema.json");
  write_files(out, files);
  for (const auto& [path, content] : files) {
    if (!json || content.size() <= kMaxFileBytes) continue;
    complain(
        fmt::format("{} is past the {} MiB that --cases reads; use fewer seeds or shapes for it",
                    (out / path).string(), kMaxFileBytes >> 20));
  }
  print(files.size() == 1
            ? fmt::format("wrote {}\n", printable((out / files.begin()->first).string()))
            : fmt::format("wrote {} to {}\n", counted(files.size(), "file"),
                          printable(out.string())));
  return Exit::passed;
}

void print_wrong_answer(const WrongAnswer& wrong) {
  print(fmt::format("wrong: {}\n{}", printable(wrong.label),
                    details_text(details_of(wrong.failure), "  ")));
}

void print_answer_counts(const AnswerCounts& counts) {
  const auto print_some = [](const auto& items, const char* kind, const auto& print_one) {
    for (size_t i = 0; i < std::min(items.size(), kAnswersShown); ++i) print_one(items[i]);
    if (items.size() > kAnswersShown) {
      print(fmt::format("{}: {} more\n", kind, grouped(items.size() - kAnswersShown)));
    }
  };
  for (const auto& [reason, count] : counts.skipped) {
    print(fmt::format("skipped: {}: {}\n", counted(count, "case"), reason));
  }
  if (counts.repeated > 0)
    print(
        fmt::format("repeated: {}, not counted again\n", counted(counts.repeated, "right answer")));
  print_some(counts.missing, "missing",
             [](const std::string& id) { print(fmt::format("missing: {}\n", printable(id))); });
  print_some(counts.wrong, "wrong", print_wrong_answer);
}

Exit check_answers(const VectorFlags& flags) {
  const AnswerFile file = load_answers(flags.file);
  for (const std::string& phrase : file.ignored) complain(phrase);
  const Profile& profile = oracle_profile(flags.backend.profile.empty() ? file.profile.value_or("")
                                                                        : flags.backend.profile);
  if (file.profile && *file.profile != profile.name) {
    throw InputError(fmt::format("{} says that its profile is {}; leave --profile out", flags.file,
                                 *file.profile));
  }

  // A file of requests of its own answers no vectors, unless the flags say that it does.
  std::vector<Topic> known;
  DueTopics due{.chosen = !flags.topics.empty()};
  if (flags.chooses_topics() || file.goes_by_id(profile)) {
    known = topics_for(flags, profile);
    for (const Topic& topic : known) due.names.insert(topic.name);
    for (const std::string& topic : topic_names(profile)) {
      if (!due.names.contains(topic)) known.push_back(generate_topic(profile, topic));
    }
  }
  const AnswerCounts counts = judge_answers(profile, file, known, due);
  print_answer_counts(counts);

  const bool lacks_answers = !counts.missing.empty() && !flags.partial;
  const bool failed = !counts.wrong.empty() || lacks_answers;
  if (!failed && counts.right == 0) {
    throw InputError(fmt::format("none of the answers in {} could be judged", flags.file));
  }
  if (!failed && counts.values == 0 && !(due.chosen && due.names.contains("refusals"))) {
    throw InputError(fmt::format(
        "the answers in {} hold no value that could be judged; to judge refusals alone, give "
        "--topic=refusals",
        flags.file));
  }
  u64 skipped = 0;
  for (const auto& [reason, count] : counts.skipped) skipped += count;
  const bool narrowed = !counts.missing.empty() || flags.chooses_topics() || file.lost_first_line;
  print(fmt::format("{}: {} right, {} wrong, {} missing, {} skipped; {} of {}, normal {}\n",
                    failed     ? "failed"
                    : narrowed ? "partial"
                               : "passed",
                    grouped(counts.right), grouped(counts.wrong.size()),
                    grouped(counts.missing.size()), grouped(skipped),
                    counted(counts.values, "value"), profile.name, name(file.normal)));
  if (lacks_answers) print("to judge a part of the vectors, give --topic or --partial\n");
  return failed ? Exit::failed : Exit::passed;
}

void add_custom_flags(Command& command, VectorFlags& flags) {
  command.option("--seed", flags.seeds, "A seed of your own; may be repeated")
      .option("--shape", flags.shapes, "A shape of your own, such as 3x5; may be repeated");
}

}  // namespace

void add_vectors(Command& root) {
  const auto flags = std::make_shared<VectorFlags>();
  Command vectors = root.add("vectors", "Write golden vectors, or judge a port's answers to them");
  vectors.examples({"conform vectors generate --format=c", "conform vectors check answers.jsonl"});

  Command generate = vectors.add(
      "generate",
      "Write the oracle's vectors, or a backend's own, as JSON, NumPy arrays or source code");
  generate.option("--out", flags->out, "The folder")
      .option("--format", flags->format,
              fmt::format("json, npy, {}", fmt::join(source_languages(), ", ")))
      .option("--topic", flags->topics, "Only this topic, such as block or split; may be repeated")
      .examples({"conform vectors generate", "conform vectors generate --format=rust --out=tests",
                 "conform vectors generate --topic=uniform --seed=7 --shape=3x5 --format=npy",
                 "conform vectors generate --backend=mine --profile=laws --out=frozen"});
  add_backend_flags(generate, flags->backend);
  add_custom_flags(generate, *flags);
  generate.does(
      [flags](const Invocation& invocation) { return generate_vectors(*flags, invocation); }, true);

  Command check = vectors.add("check", "Judge a file of a port's answers");
  check
      .required("file", flags->file,
                "JSON lines, each {\"id\":CASE,\"reply\":{\"data\":[HEX,...]}}, or with "
                "\"request\" in place of \"id\"")
      .option("--profile", flags->backend.profile,
              fmt::format("The contract (default: the file's own, or {})", kDefaultProfile))
      .option("--topic", flags->topics, "Only this topic needs answers; may be repeated")
      .flag("--partial", flags->partial, "List missing answers, but do not fail for them")
      .examples({"conform vectors check answers.jsonl",
                 "conform vectors check answers.jsonl --topic=block --topic=split"});
  add_custom_flags(check, *flags);
  check.does([flags](const Invocation&) { return check_answers(*flags); });
}

}  // namespace conform::cli
