// What a case's body works with: it makes calls and claims, and the first false claim ends it.
// Every valid call is also held to its status, its shape and an unchanged key.
#pragma once

#include "conformance/backend/backend.hpp"
#include "conformance/compare/compare.hpp"
#include "conformance/compare/statistics.hpp"
#include "conformance/results/run_result.hpp"
#include "vectors/golden/golden.hpp"
#include "vectors/inputs/dice.hpp"

namespace conform {

class Hypotheses;

// What all cases of a run share.
struct Session {
  Backend& backend;
  const Profile& profile;
  const Description& description;
  const Hypotheses& hypotheses;
  u64 seed = 0;
  std::optional<std::string> variant;
  Tier tier = Tier::quick;
  size_t registered_cases = 1;  // which share the false-alarm budget

  // The same, with requests going through `other`.
  [[nodiscard]] Session through(Backend& other) const {
    return {other, profile, description, hypotheses, seed, variant, tier, registered_cases};
  }
};

struct CaseFailed {
  Failure failure;
};

struct CaseSkipped {
  Skip skip;
  std::string reason;
  Lack lacks;
};

class Probe {
 public:
  Probe(const Session& session, CaseResult& result);

  const Profile& profile;
  const Description& backend;
  Dice dice;
  std::optional<std::string> variant;  // of the requests that name none
  bool screens = true;                 // or else the scalar oracle judges every value
  bool defers = false;                 // whether a claim may wait for `settle`

  // Random keys. Where keys are opaque, the backend makes them.
  Array keys(const Shape& batch = {});

  // The output of a valid call, in its shape; flat where windows were asked for. A view's buffer
  // must be untouched outside the view.
  Array get(Call call);
  Array get(Request request);
  ProgramReply get(ProgramRequest request);
  // A valid call's reply, with a digest. The backend works it out if it has the trait for that.
  Reply digest(const Call& call);
  // The key that followed the latest draw, under the trait next_key.
  [[nodiscard]] const Array& next_key() const { return next_key_.value(); }
  // For an argument that the backend may refuse (spec/laws.md). A case in which it refuses all is
  // skipped; if it refuses some, the case reports the first.
  std::optional<Array> get_unless_refused(Request request);
  // Makes a call whose output does not matter, and says whether it was accepted.
  bool ask(Request request);

  // Value claims. A batched call is passed over if the backend takes one key a call, and then gives
  // no output. The output is there until the next `check`.
  const Array& check(Call call);
  const Array& check(Request request);
  void check(const Golden& golden);
  // An output that came some other way, such as out of a program.
  void check_output(const Call& call, const Array& output);
  void check_output(const Request& request, const Array& output);
  void check_refused(const Call& call);

  // Law claims. `grounds` tells failures of one law, under any rule, from those of another.
  void same(const std::string& claim, const Array& expected, const Array& actual,
            const std::string& grounds = "");
  void require(bool holds, const std::string& complaint, const std::string& grounds = "");
  // These three hold but for chance. Where keys are too short for that chance to be negligible, a
  // backend that gives the oracle's values passes them.
  void differ(const std::string& claim, const Array& one, const Array& other);
  void require_but_for_chance(bool holds, const std::string& complaint,
                              const std::string& grounds = "");
  void require_plausible(const std::vector<Count>& counts, const std::string& grounds = "");
  // The complaint of require_plausible, for a case that has more to say of it.
  std::optional<std::string> complaint_of(const std::vector<Count>& counts);

  // Until the next request, a failure is of this call, which was made earlier, and is
  // compared with `beside`.
  void refer_to(const Request& request, const std::optional<Call>& beside = {});
  // For a case that is about to fail: further calls, which may fail it with more to say. A
  // transcript may lack them, and then the case goes on as if they had passed.
  void look_further(const std::function<void()>& calls);
  // A broken law of two numbers: that of `call`, and the clash's.
  void report_clash(const Call& call, const Clash& clash, const std::string& complaint);
  // Broken laws of two keys, and of many.
  void report_relatives(Relatives relatives, const std::string& complaint);
  void report_cohort(Cohort cohort, const std::string& complaint);

  // A claim that needs no more requests. Where the probe defers, it waits until the case next asks
  // or judges something, or else until `settle`, so it must own what it reads.
  void defer(std::function<void()> claim);
  [[nodiscard]] bool is_settled() const { return !deferred_; }
  // Makes the claim that is waiting, if one is.
  void settle();

  [[noreturn]] void fail(Symptom symptom, const std::string& message);
  [[noreturn]] void fail_for_lack_of(Feature feature);
  [[noreturn]] static void skip(Skip skip, const std::string& reason);
  void restart();
  // After the body. Skips a case whose calls were all spared or refused.
  void conclude();

  [[nodiscard]] CaseResult& result() { return result_; }
  // How the process ended, if the case restarted it.
  [[nodiscard]] const std::optional<Ending>& ending() const { return ending_; }
  // A failure about the latest request.
  [[nodiscard]] Failure failure(Symptom symptom, const std::string& message) const;

 private:
  struct Exchange {
    Request request;
    std::optional<Array> output;  // unless it was large
  };

  [[nodiscard]] bool is_spared(const Call& call) const;
  Reply send(Request& request);
  Reply sound_reply(Request& request) { return checked(request, send(request)); }
  Reply checked(const Request& request, Reply reply);
  Array seeded_key();
  void skip_if_fairly_refused(const Program& program, const ProgramReply& reply);
  [[noreturn]] void skip_for_memory(Request request, const std::string& message);
  Array output_of(Request& request);
  void require_ok(Status status, const std::string& message);
  void require_key_kept(const Array& sent, const Array& returned);
  void judge(const Request& request, const JudgedOutput& sample, const Expecter& expecter);
  [[nodiscard]] Expecter oracle_for(const Call& call, const JudgedOutput& sample) const;
  CaseFailed wrong_values(const Request& request, const JudgedOutput& sample,
                          const Expecter& expecter);
  void blame_wrong_reply(const std::string& complaint);
  [[noreturn]] void fail_law(Failure broken);
  [[noreturn]] void fail_on(Symptom symptom, const std::string& message,
                            const std::string& grounds);
  void require_next_key(const Call& call, const Reply& reply);

  const Session& session_;
  CaseResult& result_;
  std::shared_ptr<const Request> latest_;  // or else
  std::shared_ptr<const ProgramRequest> latest_program_;
  std::shared_ptr<const Request> beside_;
  u64 latest_elements_ = 0;
  RequestKind latest_kind_;
  std::vector<Exchange> unjudged_;
  Array checked_;
  std::function<void()> deferred_;
  std::optional<Ending> ending_;
  bool spared_ = false;
  std::optional<Array> next_key_;
  std::string first_refusal_;
  std::vector<Call> compiled_;  // the steps of programs that were accepted, and need not have been
  std::set<Int> seeds_;
  double statistical_claims_ = 0;
};

// False for an argument that a backend under `laws` may refuse (spec/laws.md).
bool must_accept(const Profile& profile, const Call& call);
// Skips a seed that a backend with 32-bit seeds is not asked for.
void require_seed_fits(Probe& probe, Int seed);

}  // namespace conform
