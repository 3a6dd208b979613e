#include "conformance/run/jobs.hpp"

#include <algorithm>
#include <stdexcept>

namespace conform {
namespace {

// Neighbours of one rule and feature go to one job, since they share compiled code.
constexpr size_t kMostCasesClaimed = 16;

size_t end_of_claim(const std::vector<const Case*>& cases, size_t first) {
  size_t end = first + 1;
  while (end < std::min(cases.size(), first + kMostCasesClaimed) &&
         cases[end]->rule == cases[first]->rule && cases[end]->needs == cases[first]->needs &&
         !cases[end - 1]->schedule.heavy)
    ++end;
  return end;
}

// Only the note is free to differ between processes.
void require_same_backend(Description first, const Description& other) {
  first.note = other.note;
  if (first != other) throw std::runtime_error("its hello differs from that of the first");
}

}  // namespace

Jobs::Jobs(const Session& session, const std::vector<const Case*>& cases, const Waivers& waivers,
           std::vector<std::unique_ptr<Backend>> others, bool may_run_ahead, Started started)
    : session_(session),
      cases_(cases),
      waivers_(waivers),
      others_(std::move(others)),
      started_(std::move(started)),
      limit_(cases.size()) {
  jobs_.emplace_back(session.backend, session.profile);
  if (others_.empty()) alone_ = &jobs_.front();
  if (others_.empty() && may_run_ahead) {
    overlap_.emplace(session.backend, cases.size(), [this](size_t index, bool defers) {
      started_(index);
      return std::make_unique<OpenAttempt>(session_for(*alone_, index), *cases_[index], defers);
    });
  }
  for (const auto& other : others_) {
    Job& job = jobs_.emplace_back(*other, session.profile);
    try {
      threads_.emplace_back([this, &job] { help(job); });
    } catch (const std::system_error& error) {
      const std::lock_guard lock(mutex_);
      complaint_ = error.what();
    }
  }
}

Session Jobs::session_for(Job& job, size_t index) const {
  // A case that a glob lists is expected to fail, and must be run to see that it still does.
  const bool is_listed = waivers_.listing(cases_[index]->id) != nullptr;
  return session_.through(is_listed ? job.backend : job.guard);
}

Attempt Jobs::run(Job& job, size_t index) const {
  return attempt(session_for(job, index), *cases_[index]);
}

// False if there is no case left for this job.
bool Jobs::run_next(Job& job) {
  std::unique_lock lock(mutex_);
  if (job.next == job.end && unclaimed_ < limit_) {
    job.next = unclaimed_;
    job.end = unclaimed_ = end_of_claim(cases_, job.next);
  }
  if (job.next >= std::min(job.end, limit_)) return false;
  const size_t index = job.next++;
  lock.unlock();

  Done done;
  try {
    done.made = run(job, index);
    if (is_loss(done.made.result.outcome)) done.lost = &job;
  } catch (...) {
    done.thrown = std::current_exception();
  }

  lock.lock();
  if (done.lost != nullptr || done.thrown) limit_ = std::min(limit_, index + 1);
  done_.emplace(index, std::move(done));
  arrived_.notify_one();
  return true;
}

void Jobs::help(Job& job) {
  try {
    require_same_backend(session_.description, job.backend.describe());
  } catch (const Interrupted&) {
    return;
  } catch (const std::exception& error) {
    const std::lock_guard lock(mutex_);
    complaint_ = error.what();
    return;
  }
  while (run_next(job)) {
  }
}

Attempt Jobs::take(size_t index) {
  if (!overlap_) started_(index);
  if (overlap_) return overlap_->take(index);
  if (alone_ != nullptr) return run(*alone_, index);
  const auto has_arrived = [&] { return done_.contains(index); };
  std::unique_lock lock(mutex_);
  while (!has_arrived()) {
    lock.unlock();
    const bool ran = run_next(jobs_.front());
    lock.lock();
    if (!ran) arrived_.wait(lock, has_arrived);
  }
  Done done = std::move(done_.extract(index).mapped());
  lock.unlock();

  if (done.thrown) std::rethrow_exception(done.thrown);
  if (done.lost != nullptr) {
    join();
    alone_ = done.lost;
  }
  return std::move(done.made);
}

void Jobs::join() {
  {
    const std::lock_guard lock(mutex_);
    limit_ = 0;
  }
  for (std::thread& thread : threads_) thread.join();
  threads_.clear();
}

std::vector<Ending> Jobs::finish() {
  join();
  std::vector<Ending> endings;
  endings.reserve(jobs_.size());
  for (Job& job : jobs_) endings.push_back(job.backend.finish());
  return endings;
}

}  // namespace conform
