// Judges a file of answers, from a port that cannot run a worker: docs/vectors.md.
#pragma once

#include "conformance/result.hpp"
#include "vectors/golden.hpp"

namespace conform {

inline constexpr int kAnswersVersion = 1;

struct AnswerFile {
  std::optional<std::string> profile;
  NormalClass normal = NormalClass::strict;
  std::vector<Field> answers;

  // Whether some answer names its case, and leaves the request out.
  [[nodiscard]] bool goes_by_id() const;
};

// JSON lines, a list of the same values, or a header that holds `answers`.
// Throws InputError, also for a file with no answer.
AnswerFile load_answers(const std::filesystem::path& path);

struct WrongAnswer {
  std::string label;  // the case's id, or the answer's number
  Failure failure;
};

struct AnswerTally {
  u64 right = 0;
  u64 values = 0;
  std::vector<WrongAnswer> wrong;
  // Ids of cases that are due and have no answer.
  std::vector<std::string> missing;
  // How many cases were not judged, by reason.
  std::map<std::string, u64> skipped;
};

// An answer may name any case of `known`. The cases of the topics in `due` must have one, unless
// the file leaves out their whole operation and dtype, and that is optional.
AnswerTally judge_answers(const Profile& profile, const AnswerFile& file,
                          const std::vector<Topic>& known, const std::set<std::string>& due);

}  // namespace conform
