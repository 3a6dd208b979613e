// Asks the backend single questions, within a budget. The budget is counted, never timed, so that
// one backend always gets the same report.
#pragma once

#include "conformance/cases/probe.hpp"

namespace conform {

struct Observation {
  bool is_known = false;  // or else the budget was spent, or the request could not be sent
  std::optional<Failure> failure;
  Array output;
  std::vector<Array> outputs;  // of a program

  [[nodiscard]] bool is_right() const { return is_known && !failure; }
};

// A way to put a request to the backend, and to judge its reply.
using Ask = std::function<Observation(const Request&)>;

// Whether the backend's process ends with this symptom, so that it costs a restart.
bool costs_a_restart(Symptom symptom);

// How many elements the experiments on a run may ask for: about half as many as it did.
u64 budget_of(const RunResult& run);

// With no oracle: the output of a request, which is skipped if the backend may refuse it, and does.
Array accepted_output(Probe& probe, const Request& request);

// Returns the output of a request with a view, a variant or replay.
Array require_as_plain(Probe& probe, const Request& request);

class Lab {
 public:
  // What a backend with the trait compiles_shapes compiles for.
  enum class Compiles { each_shape, every_call };

  Lab(const Session& for_session, u64 elements, Compiles compiles = Compiles::each_shape);

  const Session& session;

  // Whether the contract and hello let the request be sent.
  [[nodiscard]] bool can_ask(const Request& request) const;
  // Whether it uses a view, a variant or replay. With no oracle, the plain call then judges it.
  [[nodiscard]] bool has_plain_twin(const Request& request) const;
  // Judged by the oracle, or else by the plain call. These may throw Interrupted.
  Observation ask(Request request);
  // Judged by `trial`, which makes the call about `calls` times, and may keep its output.
  using Trial = std::function<void(Probe&, const Request&, Array& output)>;
  Observation try_out(Request request, const Trial& trial, int calls = 1);
  Observation ask(const ProgramRequest& request);
  // For a law of small programs, which counts as one request.
  Observation try_law(const std::function<void(Probe&)>& law);
  // An output that is not judged, of a call that the backend may refuse (spec/laws.md).
  std::optional<Array> draw(Request request);
  // So many different keys, one after another, or none. Opaque ones are made by the backend.
  static constexpr u64 kSpareKeys = 256;
  const Array& spare_keys();
  // Sends requests whose replies do not matter.
  void replay(std::span<const AnyRequest> requests);
  // The next request meets a new process. False if the budget does not allow one.
  bool restart();
  // Otherwise the first hang ends all experiments, since each would cost its whole time-out.
  void expect_hangs(bool expects);
  // How many requests have been turned away for want of budget or of a recording.
  [[nodiscard]] u64 unanswered() const { return unanswered_; }

 private:
  bool pay_for(const Request& request);
  bool pay(u64 elements);
  // Runs `body`, if it was paid for, as a case whose failure is kept in `seen`.
  void observe(bool is_paid, Observation& seen, const std::function<void(Probe&)>& body);

  Compiles compiles_;
  u64 requests_left_;
  u64 elements_left_;
  u64 restarts_left_;
  u64 hangs_left_;
  bool expects_hangs_ = false;
  // The shapes that a backend with the trait compiles_shapes has been sent.
  std::set<std::tuple<Feature, Shape, Shape, std::int64_t, std::string>> shapes_;
  std::optional<Array> spare_keys_;
  bool is_fresh_ = true;
  u64 unanswered_ = 0;
};

}  // namespace conform
