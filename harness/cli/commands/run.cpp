#include <fmt/format.h>

#include "harness/cli/flags/requirements.hpp"
#include "harness/cli/gate.hpp"
#include "harness/cli/minimal_calls.hpp"
#include "harness/cli/saved_programs.hpp"
#include "harness/cli/terminal.hpp"
#include "harness/drivers/transcript.hpp"
#include "reports/summary.hpp"

namespace conform::cli {
namespace {

constexpr u64 kMostJobs = 256;

struct RunFlags {
  BackendFlags backend;
  SelectionFlags selection;
  ReportFlags reports;
  bool fail_fast = false;
  std::optional<u64> jobs;
  std::vector<std::string> requirements;
  std::string known_failures;
  std::string write_known_failures;
  std::vector<std::string> case_folders;
  std::string record;
  std::string save_programs;
};

// Another seed or variant makes other requests, to which a transcript has no answers.
void require_recorded_inputs(const Selection& selection, const Selection& recorded) {
  if (selection.seed != recorded.seed)
    throw InputError(fmt::format("the transcript was recorded with --seed={}", recorded.seed));
  if (selection.variant != recorded.variant) {
    throw InputError("the transcript was recorded with " +
                     (recorded.variant ? "--variant=" + *recorded.variant : "no --variant"));
  }
}

void write_known_failures(const std::string& file, const std::optional<KnownFailures>& draft) {
  if (!draft) return complain("the run is incomplete, so " + file + " was not written");
  write_file(file, known_failures_file(*draft));
  complain("wrote " + file + "; put your own reasons in it");
}

Exit run_command(const RunFlags& flags, const Invocation& invocation) {
  const Target target(flags.backend, invocation.command);
  flags.reports.require_writable({flags.write_known_failures, flags.record});
  const auto command_with = [&](const Selection& selection, const std::vector<std::string>& more) {
    auto words = selection_words(selection);
    for (const std::string& folder : flags.case_folders) words.push_back("--cases=" + folder);
    words.insert(words.end(), more.begin(), more.end());
    return target.command_line({invocation.program, "run"}, words);
  };

  RunOptions options{flags.selection.resolve(target.own_selection()), flags.fail_fast,
                     parse_requirements(flags.requirements)};
  const std::string& list =
      flags.known_failures.empty() ? target.manifest().known_failures : flags.known_failures;
  if (!list.empty()) options.known_failures = read_known_failures(Field::load(list));
  options.command_for = [&](const Selection& selection, bool with_known_failures) {
    if (flags.known_failures.empty() || !with_known_failures) return command_with(selection, {});
    return command_with(selection, {"--known-failures=" + list});
  };
  std::optional<KnownFailures> draft;
  if (!flags.write_known_failures.empty())
    options.take_draft = [&](KnownFailures known) { draft = std::move(known); };

  const std::unique_ptr<Backend> connected = target.connect();
  const auto* transcript = dynamic_cast<const TranscriptBackend*>(connected.get());
  if (transcript != nullptr) require_recorded_inputs(options.selection, target.own_selection());
  options.jobs = flags.jobs.value_or(1);
  options.connect = [&] { return target.connect(); };
  if (options.jobs > 1 && (transcript != nullptr || !flags.record.empty()))
    throw InputError("a transcript holds the requests of one job; leave out --jobs");
  std::optional<Recorder> recorder;
  if (!flags.record.empty())
    recorder.emplace(*connected, flags.record,
                     TranscriptHeader{target.profile(), options.selection});
  Backend& backend = recorder ? *recorder : *connected;

  const Profile profile = gate_profile(target, backend);
  RunResult run = run_gate(backend, profile, gate_cases(profile, flags.case_folders), options);
  if (transcript != nullptr) transcript->hold_to_recording(run);
  if (run.known_failures_are_outdated() && flags.write_known_failures != list) {
    Selection unsharded = options.selection;
    unsharded.shard.reset();
    run.update_command =
        command_with(unsharded, {"--known-failures=" + list, "--write-known-failures=" + list});
  }
  add_minimal_calls(run, target, invocation.program);
  save_programs(run, flags.save_programs, target, invocation.program);
  const Exit status = publish(run, flags.reports);
  if (recorder) recorder->save(recorded_verdict_of(run, verdict_line(run)));
  if (!flags.write_known_failures.empty()) write_known_failures(flags.write_known_failures, draft);
  return status;
}

}  // namespace

void add_run(Command& root) {
  const auto flags = std::make_shared<RunFlags>();
  Command command = root.add("run", "Gate a backend");
  add_backend_flags(command, flags->backend);
  add_tier_flag(command, flags->selection);
  add_feature_flags(command, flags->selection);
  add_selection_flags(command, flags->selection);
  add_require_flag(command, flags->requirements);
  add_report_flags(command, flags->reports);
  add_save_programs_flag(command, flags->save_programs);
  command.flag("--fail-fast", flags->fail_fast, "Stop at the first failure")
      .option("--jobs", flags->jobs, {1, kMostJobs},
              "Share the cases among this many processes of the backend (default: 1)")
      .option("--known-failures", flags->known_failures, "Waive the failures that this file lists")
      .option("--write-known-failures", flags->write_known_failures,
              "Write such a file from this run")
      .option("--cases", flags->case_folders, "Add the cases in this file, or in this folder")
      .option("--record", flags->record, "Save a transcript, for --backend=replay:FILE")
      .file("--known-failures", FileUse::old_list)
      .file("--write-known-failures", FileUse::new_list)
      .file("--cases", FileUse::read_folder)
      .file("--record", FileUse::written)
      .examples({"conform run --backend=cuda --require=conformant,views --junit=report.xml",
                 "conform run --backend=./libmine.so --filter='batching/*'",
                 "conform run --backend=jax --op=uniform,normal --dtype=f32 --jobs=4",
                 "conform run --profile=jax-threefry2x32 -- node adapter.mjs"})
      .does([flags](const Invocation& invocation) { return run_command(*flags, invocation); },
            true);
}

}  // namespace conform::cli
