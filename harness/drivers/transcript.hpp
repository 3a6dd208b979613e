// A run's requests and replies, saved so that they can be judged again without the backend.
//
// The file is a header line, the reply to hello, and then each request's line followed by its
// reply as the protocol sends it, or by a line that says how the backend was lost. The last
// such pair is the run's verdict, which release 0.1 did not write, and passes over.
#pragma once

#include <filesystem>
#include <fstream>

#include "conformance/backend/backend.hpp"
#include "conformance/results/run_result.hpp"
#include "harness/drivers/recorded_verdict.hpp"

namespace conform {

inline constexpr int kTranscriptVersion = 1;

struct TranscriptHeader {
  std::string profile;
  Selection selection;
};

// Passes requests on to a backend, and writes them down.
class Recorder : public Backend {
 public:
  Recorder(Backend& backend, std::filesystem::path file, const TranscriptHeader& header);
  ~Recorder() override;

  const Description& describe() override;
  Reply call(const Request& request) override;
  ProgramReply run(const ProgramRequest& request) override;
  Ending finish() override { return backend_.finish(); }
  void set_impatient(bool is_impatient) override { backend_.set_impatient(is_impatient); }

  // Puts the file in place, by rename. Without this, or without a hello, an older file stays.
  void save(const RecordedVerdict& verdict);

 private:
  template <class AnyRequest, class Ask>
  auto record(const AnyRequest& request, const Ask& ask);

  Backend& backend_;
  std::filesystem::path file_;
  std::filesystem::path draft_;
  std::string profile_;
  std::ofstream out_;
  bool greeted_ = false;
};

// Answers from a transcript. A request that was made several times gets its replies in turn, so
// faults of hidden state come back too. No code of the backend runs, so this needs no process.
class TranscriptBackend : public Backend {
 public:
  // Throws InputError if the file is not a whole transcript.
  explicit TranscriptBackend(const std::filesystem::path& file);

  static TranscriptHeader read_header(const std::filesystem::path& file);

  const Description& describe() override { return description_; }
  Reply call(const Request& request) override;
  ProgramReply run(const ProgramRequest& request) override;
  Ending finish() override { return {}; }

  // Keeps a replay from doing better than its run. Throws InputError where it cannot tell.
  void hold_to_recording(RunResult& replay) const;

 private:
  struct Answers {
    std::vector<std::streamoff> places;
    size_t given = 0;
  };

  void index();
  template <class AnyRequest>
  auto replay(const AnyRequest& request);

  std::string file_;
  std::ifstream in_;
  Selection selection_;
  std::optional<RecordedVerdict> verdict_;
  Description description_;
  Profile profile_;
  std::map<std::string, Answers> answers_;  // by the digest of the request's line
};

}  // namespace conform
