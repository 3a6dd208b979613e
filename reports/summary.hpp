// What every report says, in words. All text that leaves here is printable.
#pragma once

#include "conformance/results/run_result.hpp"
#include "vectors/encoding/text.hpp"

namespace conform {

// Cases by outcome.
struct OutcomeCounts {
  std::string name;
  u64 passed = 0;
  u64 failed = 0;
  u64 skipped = 0;
  u64 known = 0;
  u64 not_run = 0;
  u64 compared = 0;

  void add(const CaseResult& result);
  // "12 passed, 1 failed"
  [[nodiscard]] std::string text() const;
};

OutcomeCounts total_of(const RunResult& run);
// One for each dtype that was measured.
std::vector<NormalErrors> normal_errors_of(const RunResult& run);

// "cpu 0.1.0 on cpu, profile torch-philox4x32, quick tier, seed 0"
std::string subject_line(const RunResult& run);
// The verdict with its limits and its skips, with which every report ends:
// "conformant with torch-philox4x32 in the quick tier; 3 skipped (3 missing-trait)"
std::string verdict_line(const RunResult& run);

// What the verdict leaves out or adds: skips, waivers, observations, why the run stopped.
std::vector<std::string> remarks_of(const RunResult& run);

struct Detail {
  std::string label;  // empty where the text continues the line before
  std::string text;
  bool is_command = false;
};

// The problem, the request, the first difference, and the backend's log.
std::vector<Detail> details_of(const Failure& failure);
// The case and its rule's sentence, then those of its failure, and the replay command.
std::vector<Detail> details_of(const RunResult& run, const CaseResult& failed,
                               const Cause* cause = nullptr);
// Those of one of its cases, then its worst element, and its minimal call with what that needs.
std::vector<Detail> details_of(const RunResult& run, const Cause& cause, const CaseResult& failed);
// The same, with its smallest case.
std::vector<Detail> details_of(const RunResult& run, const Cause& cause);
// Details as aligned lines, each after `indent`.
std::string details_text(const std::vector<Detail>& details, std::string_view indent);

// "9 rounds instead of 10; seen in split"
std::string cause_line(const Cause& cause);
// "120 cases; first wrong layer: block; this fault reproduces the bytes received"
std::string cause_extent(const Cause& cause);

}  // namespace conform
