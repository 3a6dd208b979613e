#include "conformance/tools/explore.hpp"

#include <fmt/format.h>

#include <random>

#include "conformance/cases/request_file.hpp"
#include "conformance/diagnosis/kinship.hpp"
#include "harness/cli/gate.hpp"
#include "harness/cli/minimal_calls.hpp"
#include "harness/cli/terminal.hpp"
#include "reports/summary.hpp"

namespace conform::cli {
namespace {

using Clock = std::chrono::steady_clock;

// Each round is a run of its own, in a new process, and ends with a line of progress.
constexpr u64 kFirstRound = 200;
constexpr u64 kLongestRound = 12'800;

struct ExploreFlags {
  BackendFlags backend;
  std::optional<double> seconds;
  std::optional<u64> seed;
  std::string folder = "conform-findings";
};

// Once the time is up, only cases that have run can run again, for diagnosis.
void skip_after(std::vector<Case>& cases, Clock::time_point deadline) {
  for (Case& one : cases) {
    one.body = [body = std::move(one.body), deadline, has_run = false](Probe& probe) mutable {
      if (!has_run && Clock::now() > deadline) Probe::skip(Skip::set_aside, "the time is up");
      has_run = true;
      body(probe);
    };
  }
}

class Findings {
 public:
  Findings(const Profile& profile, const ExploreFlags& flags, std::string replay)
      : profile_(profile), folder_(flags.folder), replay_(std::move(replay)) {}

  [[nodiscard]] size_t count() const { return count_; }

  // Prints and saves those that are new.
  void add(RunResult& run) {
    for (const Cause& cause : run.causes) {
      if (!is_new(run, cause)) continue;
      ++count_;
      Failure& smallest = *run.cases[cause.cases.front()].failure;
      auto requests = cause.finding ? cause.finding->requests() : std::vector{cause.minimal};
      if (cause.id == kRace) requests.assign(kRepeatsInARace, cause.minimal);
      std::vector<Detail> details;
      // A process that did not start has no request to save.
      if (!cause.minimal.empty())
        details.push_back(
            {"saved", printable(save(cause.finding || smallest.program.empty()
                                         ? request_file(profile_, cause.text, requests)
                                         : smallest.program))});
      smallest.command = details.empty() ? "" : replay_;
      print(fmt::format("\nFinding {}: {}\n{}{}\n", count(), cause_line(cause),
                        details_text(details_of(run, cause), "    "),
                        details_text(details, "    ")));
    }
    for (const RunFailure& failure : run.run_failures) {
      if (failure.kind != RunFailure::Kind::nothing_judged &&
          ids_.insert(name(failure.kind)).second)
        print(fmt::format("\nFinding {}: {}\n\n", ++count_, printable(failure.message)));
    }
  }

 private:
  // A cause with a name, or with no finding, is known by its id.
  bool is_new(const RunResult& run, const Cause& cause) {
    const bool has_new_id = ids_.insert(cause.id).second;
    if (cause.reproduced || !cause.finding) return has_new_id;
    const size_t before = studied_.size();
    bool is_known = false;
    std::set<const Finding*> met;
    for (const size_t index : cause.cases) {
      const Failure& failure = *run.cases[index].failure;
      if (!failure.finding || !met.insert(failure.finding.get()).second) continue;
      is_known |= std::ranges::any_of(std::span(studied_).first(before), [&](const Failure& other) {
        return are_one_bug(&profile_, other, failure) || are_one_bug(&profile_, failure, other);
      });
      studied_.push_back(failure);
    }
    return !is_known;
  }

  // Named by content, so that no other finding is ever replaced.
  [[nodiscard]] std::string save(const std::string& text) const {
    std::string file = fmt::format("{}/finding-{}.json", folder_, sha256(text).substr(0, 12));
    try {
      write_file(file, text);
    } catch (const InputError& error) {
      return fmt::format("nowhere: {}", error.what());
    }
    return file;
  }

  const Profile& profile_;
  std::string folder_;
  std::string replay_;
  std::set<std::string> ids_;
  std::vector<Failure> studied_;  // one for each finding
  size_t count_ = 0;
};

Exit explore_command(const ExploreFlags& flags, const Invocation& invocation) {
  const Target target(flags.backend, invocation.command);
  if (target.profile() == kLawsProfile)
    throw InputError(
        "explore needs a profile with an oracle; under laws, use `conform run --tier=full` and "
        "`conform sweep`");
  if (std::filesystem::exists(flags.folder) && !std::filesystem::is_directory(flags.folder))
    throw InputError("--save: " + flags.folder + " is not a folder");
  const auto start = Clock::now();
  const auto deadline = start + std::chrono::duration_cast<Clock::duration>(
                                    std::chrono::duration<double>(*flags.seconds));
  const auto backend = target.connect();
  const Description description = backend->describe();
  const Profile profile = profile_of(target, *backend);
  const u64 seed = flags.seed.value_or(std::random_device()());
  print(printable(fmt::format("exploring {}, profile {}, --seed={}", description.name, profile.name,
                              seed)) +
        "\n");

  Findings findings(profile, flags,
                    target.command_line({invocation.program, "run"},
                                        {"--cases=" + flags.folder, "--filter=user/*"}));
  OutcomeCounts total;
  std::string stopped;
  bool interrupted = false;
  for (Range numbers{0, kFirstRound};
       stopped.empty() && (numbers.first == 0 || Clock::now() < deadline);
       numbers = {numbers.end(), std::min(2 * numbers.count, kLongestRound)}) {
    std::vector<Case> cases = explored_cases(profile, description, seed, numbers);
    // The first round has its time from when the backend has started.
    skip_after(cases, numbers.first == 0 ? Clock::now() + (deadline - start) : deadline);
    RunResult run = run_gate(*backend, profile, cases, {.selection = {.seed = seed}});
    add_minimal_calls(run, target, invocation.program);
    findings.add(run);
    for (const CaseResult& result : run.cases) total.add(result);
    stopped = run.message;
    interrupted = run.interrupted;
    print(fmt::format("{:>6.0f} s  {}, {} compared, {}\n",
                      std::chrono::duration<double>(Clock::now() - start).count(),
                      counted(total.passed + total.failed, "case"),
                      counted(total.compared, "value"), counted(findings.count(), "finding")));
    if (!flush_output()) return Exit::bad_input;
  }
  if (!stopped.empty()) print("stopped early: " + printable(stopped) + "\n");
  if (interrupted && findings.count() == 0) throw Interrupted();
  if (total.passed + total.failed == 0)
    throw InputError("no case was judged in that time; give --for more");
  print(findings.count() == 0 ? "nothing was found\n"
                              : fmt::format("failed: {}\n", counted(findings.count(), "finding")));
  return findings.count() == 0 ? Exit::passed : Exit::failed;
}

}  // namespace

void add_explore(Command& root) {
  const auto flags = std::make_shared<ExploreFlags>();
  Command command =
      root.add("explore", "Try random cases until the time is up, and save what fails");
  add_backend_flags(command, flags->backend);
  command.option("--for", flags->seconds, "How many seconds to go on for")
      .required("--for")
      .option("--seed", flags->seed, kAnySeed, "Chooses the cases (default: a new one each time)")
      .option("--save", flags->folder, "The folder for findings (default: conform-findings)")
      .examples({"conform explore --backend=cuda --for=3600"})
      .does([flags](const Invocation& invocation) { return explore_command(*flags, invocation); },
            true);
}

}  // namespace conform::cli
