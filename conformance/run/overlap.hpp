// Runs cases in order in one process, and judges the last output of each while the backend answers
// the first request of the next. The cases make the requests that they would without that.
#pragma once

#include <exception>
#include <functional>
#include <memory>

#include "conformance/cases/attempt.hpp"

namespace conform {

class Overlap {
 public:
  // Makes the requests of a case, as the constructor of OpenAttempt does.
  using Open = std::function<std::unique_ptr<OpenAttempt>(size_t index, bool defers)>;

  // `backend` is the one that the requests of all `count` cases reach, and must outlive this.
  Overlap(Backend& backend, size_t count, Open open);
  Overlap(const Overlap&) = delete;
  Overlap& operator=(const Overlap&) = delete;
  ~Overlap() { backend_.while_waiting({}); }

  // To be called with 0, 1, 2 and so on. It may run the next case as well. Throws what `attempt`
  // does.
  Attempt take(size_t index);

 private:
  Backend& backend_;
  size_t count_;
  Open open_;
  bool defers_;
  std::unique_ptr<OpenAttempt> taken_;
  std::unique_ptr<OpenAttempt> next_;
  std::exception_ptr thrown_by_next_;
  double seconds_lent_ = 0;  // of the next case's time, to judging the one that is taken
};

}  // namespace conform
