// Runs one case, and turns whatever happens into its result.
#pragma once

#include <functional>
#include <optional>

#include "conformance/cases/rule.hpp"

namespace conform {

struct Attempt {
  CaseResult result;
  std::optional<Ending> ending;  // of the process before, if the case asked for a new one
  bool lost_at_start = false;
};

// The result of a case that has not run.
CaseResult result_for(const Case& one);
void record_loss(CaseResult& result, Failure failure, const BackendLost& lost);

// A fault of conform's own leaves the case `not_run`, with that reason. Throws only Interrupted,
// and InputError for a damaged file.
Attempt attempt(const Session& session, const Case& one);

// The same in two steps, so that a case's last output can be judged while the backend works on the
// next case. The backend gets the same requests either way.
class OpenAttempt {
 public:
  // Makes all the case's requests, and with `defers` leaves its last claim.
  OpenAttempt(const Session& session, const Case& one, bool defers);
  OpenAttempt(const OpenAttempt&) = delete;
  OpenAttempt& operator=(const OpenAttempt&) = delete;

  [[nodiscard]] bool is_settled() const { return probe_.is_settled(); }
  // Makes that claim, if it is still to be made. Returns the seconds that this took.
  double settle();
  Attempt close() &&;

 private:
  double step(const std::function<void()>& work);

  Session session_;
  const Case& case_;
  Attempt made_;
  Probe probe_;
};

}  // namespace conform
