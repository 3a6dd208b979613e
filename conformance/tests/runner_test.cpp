// The runner, on backends and cases that are made for each test.
#include "conformance/run/runner.hpp"

#include <stdexcept>

#include "catch.hpp"
#include "conformance/mutants/model.hpp"
#include "conformance/run/merge.hpp"

namespace conform {
namespace {

using Kind = RunFailure::Kind;

const Profile& default_profile() { return *find_oracle_profile(kDefaultProfile); }

// The oracle, behind a hook that sees each request first.
struct Hooked : ModelBackend {
  Hooked() : ModelBackend(default_profile(), nullptr) {}

  Reply call(const Request& request) override {
    if (meanwhile) meanwhile();
    auto reply = hook ? hook(request) : std::nullopt;
    return reply ? *reply : ModelBackend::call(request);
  }
  Ending finish() override { return ending; }
  bool while_waiting(const std::function<void()>& work) override {
    if (leaves_time) meanwhile = work;
    return leaves_time;
  }

  bool leaves_time = true;
  std::function<void()> meanwhile;
  std::function<std::optional<Reply>(const Request&)> hook;
  Ending ending;
};

Case case_with(const std::string& id, std::function<void(Probe&)> body) {
  static const Rule rule{.id = "test/rule"};
  return {id, &rule, {}, std::move(body)};
}

Case draw_case(DType dtype, u64 length) {
  return case_with(name(dtype) + "/" + std::to_string(length), [=](Probe& probe) {
    probe.check(sampler_call({Op::uniform, dtype}, probe.keys(), {length}));
  });
}

Case skipping_case(const std::string& id, Skip skip) {
  return case_with(id, [skip](Probe&) { Probe::skip(skip, "so the test says"); });
}

RunResult run_on(Backend& backend, const std::vector<Case>& cases, const RunOptions& options = {}) {
  return run_cases(backend, default_profile(), cases, options);
}

std::string outcomes_of(const RunResult& run) {
  std::string letters;
  for (const CaseResult& result : run.cases) letters += name(result.outcome).front();
  return letters;
}

}  // namespace

TEST_CASE("a fault of conform in one case costs that case, and is no pass") {
  Hooked backend;
  const RunResult run =
      run_on(backend, {draw_case(DType::f32, 1),
                       case_with("broken", [](Probe&) { throw std::logic_error("off by one"); }),
                       case_with("greedy", [](Probe&) { throw std::bad_alloc(); }),
                       draw_case(DType::f32, 2)});
  CHECK(outcomes_of(run) == "pnnp");
  CHECK(run.verdict == Verdict::failed);
  REQUIRE(run.has(Kind::own_fault));
  CHECK_THAT(run.run_failures.front().message, containing("off by one, in broken"));
  CHECK_THAT(run.cases[2].reason, containing("out of memory"));
}

TEST_CASE("judging while the backend works changes neither its requests nor the results") {
  const auto draw = [](Probe& probe, u64 length) {
    probe.check(sampler_call({Op::uniform, DType::f32}, probe.keys(), {length}));
  };
  // A length of 13 is answered wrongly, and one of 66 loses the backend.
  const std::vector<Case> cases{
      case_with("refused", [](Probe& probe) { probe.require(false, "so the test says"); }),
      case_with("right", [&](Probe& probe) { draw(probe, 1); }),
      case_with("wrong", [&](Probe& probe) { draw(probe, 13); }),
      case_with("lost", [&](Probe& probe) { draw(probe, 66); }),
      case_with("wrong-then-more", [&](Probe& probe) { draw(probe, 13), draw(probe, 2); }),
      case_with("wrong-then-skipped",
                [&](Probe& probe) { draw(probe, 13), Probe::skip(Skip::no_batching, ""); }),
      case_with("wrong-before-a-skip", [&](Probe& probe) { draw(probe, 13); }),
      skipping_case("skipped", Skip::missing_trait),
      case_with("right-again", [&](Probe& probe) { draw(probe, 3); }),
      case_with("wrong-at-the-end", [&](Probe& probe) { draw(probe, 13); })};
  std::map<bool, std::vector<Call>> calls;
  for (const bool leaves_time : {false, true}) {
    Hooked backend;
    backend.leaves_time = leaves_time;
    backend.hook = [&](const Request& request) -> std::optional<Reply> {
      calls[leaves_time].push_back(request.call);
      if (request.call.shape == Shape{66}) throw BackendLost(BackendLost::Kind::crash, "gone", "");
      Reply reply = backend.ModelBackend::call(request);
      if (request.call.shape == Shape{13}) reply.data.bytes[0] ^= 1;
      return reply;
    };
    CHECK(outcomes_of(run_on(backend, cases, {.experiments = false})) == "fpfcfffspf");
    CHECK(!backend.meanwhile);
  }
  CHECK(calls[true] == calls[false]);
}

TEST_CASE("an output that waits to be judged is not lost to an interrupt in the next case") {
  Hooked backend;
  const RunResult run = run_on(
      backend, {draw_case(DType::f32, 1), case_with("ends", [](Probe&) { throw Interrupted(); })});
  CHECK(run.interrupted);
  CHECK(outcomes_of(run) == "pn");
}

TEST_CASE("only skips of what a backend does not claim leave it conformant") {
  Hooked backend;
  for (const auto& [skip, verdict] : {std::pair(Skip::missing_feature, Verdict::conformant),
                                      {Skip::missing_trait, Verdict::conformant},
                                      {Skip::narrow_seeds, Verdict::conformant},
                                      {Skip::uncounted_compilations, Verdict::conformant},
                                      {Skip::no_batching, Verdict::conformant},
                                      {Skip::declined, Verdict::conformant},
                                      {Skip::refused_argument, Verdict::conformant},
                                      {Skip::spared_shape, Verdict::conformant},
                                      {Skip::out_of_memory, Verdict::partial},
                                      {Skip::not_recorded, Verdict::partial},
                                      {Skip::set_aside, Verdict::partial}}) {
    INFO(name(skip));
    CHECK(run_on(backend, {draw_case(DType::f32, 1), skipping_case("s", skip)}).verdict == verdict);
    CHECK(run_on(backend, {skipping_case("s", skip)}).has(Kind::nothing_judged));
  }
}

TEST_CASE("the huge tier is conformant only if a huge case ran") {
  Hooked backend;
  const RunOptions huge{{.tier = Tier::huge}};
  std::vector<Case> cases{draw_case(DType::f32, 1), skipping_case("s", Skip::missing_trait)};
  cases.back().schedule.tier = Tier::huge;
  CHECK(run_on(backend, cases, huge).verdict == Verdict::partial);
  cases.front().schedule.tier = Tier::huge;
  CHECK(run_on(backend, cases, huge).verdict == Verdict::conformant);
}

TEST_CASE("a huge request may be declined only if it is answered at a small size") {
  Hooked backend;
  const std::vector<Case> cases{draw_case(DType::f32, 1), draw_case(DType::f64, u64{1} << 32)};
  const auto declining_above = [&](u64 limit) {
    backend.hook = [limit](const Request& request) -> std::optional<Reply> {
      if (request.call.dtype != DType::f64 || element_count(request.call.shape) <= limit)
        return std::nullopt;
      return Reply{Status::unsupported, "no"};
    };
    return run_on(backend, cases);
  };
  CHECK(declining_above(1000).cases[1].skip == Skip::out_of_memory);
  CHECK(declining_above(0).cases[1].outcome == Outcome::fail);
}

TEST_CASE("what keeps crashing is set aside, but not other dtypes or smaller sizes") {
  Hooked backend;
  backend.hook = [](const Request& request) -> std::optional<Reply> {
    if (request.call.dtype == DType::f16 && element_count(request.call.shape) >= 10)
      throw BackendLost(BackendLost::Kind::crash, "it crashed", "");
    return std::nullopt;
  };
  std::vector<Case> cases;
  for (u64 length = 10; length < 16; ++length) {
    cases.push_back(draw_case(DType::f16, length));
    cases.push_back(draw_case(DType::f32, length));
  }
  cases.push_back(draw_case(DType::f16, 9));
  const RunResult run = run_on(backend, cases);
  CHECK(outcomes_of(run) == "cpcpcpcpspspp");
  CHECK(run.skips() == std::map<Skip, u64>{{Skip::set_aside, 2}});
}

TEST_CASE("crashes with answers between them set nothing aside") {
  Hooked backend;
  backend.hook = [](const Request& request) -> std::optional<Reply> {
    if (element_count(request.call.shape) % 2 == 0)
      throw BackendLost(BackendLost::Kind::crash, "it crashed", "");
    return std::nullopt;
  };
  std::vector<Case> cases;
  for (u64 length = 10; length < 22; ++length) cases.push_back(draw_case(DType::f32, length));
  CHECK(outcomes_of(run_on(backend, cases)) == "cpcpcpcpcpcp");
}

TEST_CASE("a merge is held to all that its shards were") {
  Hooked backend;
  const auto merged = [&](const std::vector<Case>& cases, const Ending& second_ending,
                          const std::vector<std::string>& requirements = {}) {
    std::vector<Named<RunResult>> shards;
    for (const u64 index : {1, 2}) {
      backend.ending = index == 2 ? second_ending : Ending{};
      shards.push_back({"shard", run_on(backend, cases,
                                        {.selection = {.shard = Shard{index, 2}},
                                         .requirements = requirements})});
    }
    return merge_runs(shards);
  };
  const Case skipped = skipping_case("s", Skip::missing_trait);
  const std::vector<Case> cases{draw_case(DType::f32, 1), skipped};
  CHECK(merged(cases, {}).verdict == Verdict::conformant);
  CHECK(merged(cases, {}, {"conformant"}).verdict == Verdict::conformant);
  CHECK(merged(cases, {}, {"bernoulli-f32"}).has(Kind::unmet_requirement));
  CHECK(merged(cases, {Ending::Kind::slow, "slow"}).verdict == Verdict::conformant);
  CHECK(merged(cases, {Ending::Kind::unclean, "status 1"}).verdict == Verdict::failed);
  CHECK(merged({skipped, skipping_case("t", Skip::missing_trait)}, {}).has(Kind::nothing_judged));
}

}  // namespace conform
