#include "conformance/run/overlap.hpp"

#include <utility>

namespace conform {

Overlap::Overlap(Backend& backend, size_t count, Open open)
    : backend_(backend),
      count_(count),
      open_(std::move(open)),
      defers_(backend.while_waiting([this] {
        if (taken_) seconds_lent_ += taken_->settle();
      })) {}

Attempt Overlap::take(size_t index) {
  if (thrown_by_next_) std::rethrow_exception(thrown_by_next_);
  taken_ = next_ ? std::move(next_) : open_(index, defers_);
  const double lent = std::exchange(seconds_lent_, 0);
  if (!taken_->is_settled() && index + 1 < count_) {
    try {
      next_ = open_(index + 1, defers_);
    } catch (...) {
      thrown_by_next_ = std::current_exception();
    }
  }
  Attempt made = std::move(*std::exchange(taken_, nullptr)).close();
  made.result.seconds -= lent;
  return made;
}

}  // namespace conform
