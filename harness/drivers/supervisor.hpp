// A Backend that is another process. A lost worker costs one request; the next starts a new one.
#pragma once

#include <memory>

#include "conformance/backend/profiles.hpp"
#include "harness/drivers/worker.hpp"
#include "harness/protocol/messages.hpp"

namespace conform {

class Supervisor : public Backend {
 public:
  struct Options {
    Launch launch;
    std::string profile;
    // Seconds for each request. With none, the allowance grows with the request.
    std::optional<double> timeout;
    // Set where a program that is missing means "cannot run here", and not a mistyped command.
    std::optional<std::string> advice_if_missing;
    std::function<void(const std::string&)> warn;
    // Added to the description: see there.
    std::string impl;
    std::string build;
    Wire wire = Wire::protocol;
  };

  explicit Supervisor(Options options) : options_(std::move(options)) {}
  ~Supervisor() override;

  const Description& describe() override;
  Reply call(const Request& request) override;
  ProgramReply run(const ProgramRequest& request) override;
  Ending finish() override;
  void set_impatient(bool is_impatient) override { is_impatient_ = is_impatient; }
  bool while_waiting(const std::function<void()>& work) override;

 private:
  // A small request that was answered well, and shows whether a process is still well.
  struct Canary {
    Request request;
    Array data;
  };

  Description greet();
  void ensure_worker();
  void consider_as_canary(const Request& request, const Reply& reply);
  bool answers_canary();
  void recover_from(Status status);
  template <class Read>
  auto converse(const std::string& request, double seconds, u64 elements, const Read& read);
  template <class AnyRequest>
  auto ask(const AnyRequest& request, double default_seconds);

  Options options_;
  std::unique_ptr<Worker> worker_;
  std::function<void()> meanwhile_;
  std::optional<Description> description_;
  Profile profile_;
  u64 next_id_ = 1;
  std::optional<Canary> canary_;
  int errors_ = 0;
  double restart_seconds_ = 0;
  bool is_impatient_ = false;
  double slowest_reply_ = 0;  // in seconds
  bool exits_slowly_ = false;
};

}  // namespace conform
