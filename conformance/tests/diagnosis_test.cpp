// Diagnosis and waivers, on mutants of the oracle.
#include "catch.hpp"
#include "conformance/mutants/model.hpp"
#include "conformance/rules/registry.hpp"
#include "conformance/run/runner.hpp"

namespace conform {
namespace {

RunResult run_mutant(const Mutant* mutant, const std::string& filter, RunOptions options = {}) {
  static const Profile& profile = *find_oracle_profile(kDefaultProfile);
  static const std::vector<Case> cases = all_cases(profile, {});
  ModelBackend backend(profile, mutant);
  options.selection.filters = {filter};
  return run_cases(backend, profile, cases, options);
}

constexpr const char* kUniforms = "known-answers/parameters/uniform-f32/*";

}  // namespace

TEST_CASE("a fault is named only if it gives the very bytes received") {
  const RunResult known = run_mutant(find_mutant("nine-rounds"), kUniforms);
  REQUIRE(known.causes.size() == 1);
  CHECK((known.causes[0].id == "nine-rounds" && known.causes[0].reproduced));
  const RunResult unknown = run_mutant(find_mutant("eight-rounds"), kUniforms);
  REQUIRE_FALSE(unknown.causes.empty());
  for (const Cause& cause : unknown.causes) CHECK_FALSE(cause.reproduced);
}

TEST_CASE("errors are grouped by what the backend says, less its numbers") {
  const Mutant two_errors{.behave = [](const Model&, const Request& request) {
    const u64 length = element_count(request.call.shape);
    return Reply{Status::error,
                 (length % 2 == 0 ? "no stream " : "bad grid ") + std::to_string(length)};
  }};
  const RunResult run = run_mutant(&two_errors, "known-answers/lengths/uniform-f32/?");
  REQUIRE(run.causes.size() == 2);
  CHECK(run.causes[0].cases.size() == 5);
}

TEST_CASE("a drafted entry waives its own bug, and neither another nor a fixed one") {
  RunOptions options;
  const RunOptions drafting{
      .take_draft = [&](KnownFailures draft) { options.known_failures = std::move(draft); }};
  run_mutant(find_mutant("nine-rounds"), kUniforms, drafting);
  REQUIRE(options.known_failures.causes.size() == 1);
  options.known_failures = read_known_failures(
      Field::parse(known_failures_file(options.known_failures), "the list", Spelling::relaxed));
  CHECK(run_mutant(find_mutant("nine-rounds"), kUniforms, options).verdict == Verdict::partial);
  CHECK(run_mutant(find_mutant("seven-rounds"), kUniforms, options)
            .has(RunFailure::Kind::changed_known_failure));
  CHECK(run_mutant(nullptr, kUniforms, options).has(RunFailure::Kind::fixed_known_failure));
}

}  // namespace conform
