// Runs cases in several processes of one backend, and hands their results back in order.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "conformance/cases/attempt.hpp"
#include "conformance/run/loss_guard.hpp"
#include "conformance/run/overlap.hpp"
#include "conformance/run/waivers.hpp"

namespace conform {

// The first job is the caller's thread, with the session's backend, which is therefore free between
// calls of `take`. Which requests are set aside depends on every case since the first crash or
// time-out, so the job that met it runs all the later cases alone.
class Jobs {
 public:
  // Is told, on the caller's thread, which case the run now waits for.
  using Started = std::function<void(size_t index)>;

  // One more job for each of `others`. The session has been greeted, and all three references must
  // outlive this. Unless `may_run_ahead`, a single job starts no case before it is taken.
  Jobs(const Session& session, const std::vector<const Case*>& cases, const Waivers& waivers,
       std::vector<std::unique_ptr<Backend>> others, bool may_run_ahead, Started started);
  Jobs(const Jobs&) = delete;
  Jobs& operator=(const Jobs&) = delete;
  ~Jobs() { join(); }

  // To be called with 0, 1, 2 and so on. Throws what `attempt` does.
  Attempt take(size_t index);
  // Ends the process of each job.
  std::vector<Ending> finish();
  // After `finish`: why a job took no case, or nothing if all could.
  [[nodiscard]] const std::string& complaint() const { return complaint_; }

 private:
  struct Job {
    Job(Backend& own, const Profile& profile) : backend(own), guard(own, profile) {}

    Backend& backend;
    LossGuard guard;
    size_t next = 0;  // the cases that it has claimed, and not yet run
    size_t end = 0;
  };

  struct Done {
    Attempt made;
    std::exception_ptr thrown;
    Job* lost = nullptr;  // the job, if no other may run a later case
  };

  Session session_for(Job& job, size_t index) const;
  Attempt run(Job& job, size_t index) const;
  bool run_next(Job& job);
  void help(Job& job);
  void join();

  const Session& session_;
  const std::vector<const Case*>& cases_;
  const Waivers& waivers_;
  std::vector<std::unique_ptr<Backend>> others_;
  Started started_;
  std::deque<Job> jobs_;
  std::vector<std::thread> threads_;
  Job* alone_ = nullptr;
  std::optional<Overlap> overlap_;

  std::mutex mutex_;  // for all that follows
  std::condition_variable arrived_;
  std::map<size_t, Done> done_;
  size_t unclaimed_ = 0;
  size_t limit_;  // no job starts this case, or a later one
  std::string complaint_;
};

}  // namespace conform
