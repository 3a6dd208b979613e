#include "conformance/tools/sweep.hpp"

#include <fmt/format.h>

#include <chrono>
#include <future>
#include <memory>

#include "conformance/compare/screen/screen.hpp"
#include "conformance/rules/sampling.hpp"

namespace conform {
namespace {

// One request: large against a round trip, and small enough to stay in a cache.
constexpr u64 kChunk = u64{1} << 19;
constexpr u64 kMostCases = 1024;
// Tails are judged case by case, so a case that only counts is long.
constexpr u64 kShortestCount = u64{1} << 30;
// One chunk in this many goes to the oracle even when the screen agrees.
constexpr u64 kSpotCheckEvery = 128;
// Below this share of its bound, a normal is inside its interval whatever the roundings do.
constexpr double kSurelyAccepted = 0.75;

const Rule& sweep_rule() {
  static const Rule rule{std::string(kSweepRule),
                         RuleKind::value,
                         "Every value of a long series of draws is right.",
                         {"GEN-1"}};
  return rule;
}

Call chunk_call(Probe& probe, Feature feature, u64 values) {
  if (feature.op == Op::split)
    return split_call(probe.keys(),
                      static_cast<std::int64_t>((values - 1) / probe.profile.key_width + 1));
  return sampler_call(feature, probe.keys(), {values});
}

// Judges each draw while the backend makes the next.
class NormalSweep {
 public:
  explicit NormalSweep(Probe& probe) : probe_(probe) {}

  void add(Call call, bool screens) {
    Array output = probe_.get(call);
    finish();
    call_ = std::move(call);
    output_ = std::move(output);
    errors_ = std::async(std::launch::async, [this, screens] {
      const NormalClass normal = probe_.backend.normal;
      const JudgedOutput sample(output_);
      return screens ? screened_normal_errors(probe_.profile, call_, sample, normal)
                     : normal_errors(probe_.profile, call_, sample, normal);
    });
  }

  void finish() {
    if (!errors_.valid()) return;
    const NormalErrors errors = errors_.get();
    std::optional<NormalErrors>& all = probe_.result().normal_errors;
    all = all ? combined(*all, errors) : errors;
    if (errors.worst > kSurelyAccepted) {
      probe_.screens = false;
      probe_.check_output(call_, output_);
    } else {
      probe_.result().compared += output_.size();
    }
  }

 private:
  Probe& probe_;
  Call call_;
  Array output_;
  // Last, so that its thread ends before what it reads.
  std::future<NormalErrors> errors_;
};

std::string screen_digest(Backend& screen, const Call& call) {
  try {
    return screen.call({.call = call, .digest = true}).digest;
  } catch (const std::runtime_error& error) {
    throw std::logic_error(fmt::format("the sweep's screen failed: {}", error.what()));
  }
}

// Returns the time that the plug-in took.
double sweep_exact(Probe& probe, const Call& call, Backend* screen, bool spot_check) {
  if (screen == nullptr) {
    probe.check(call);
    return 0;
  }
  // The two are separate processes, so they work at the same time.
  auto screening =
      std::async(std::launch::async, screen_digest, std::ref(*screen), std::cref(call));
  const Reply reply = probe.digest(call);
  const std::string screened = screening.get();
  if (reply.digest == screened && !spot_check) {
    probe.result().compared += element_count(reply.shape);
    return reply.seconds;
  }
  // The screen may be the one that is wrong, so the values come again in full, for the oracle.
  const std::string right = quick_digest(probe.check(call).bytes);
  probe.require(reply.digest == right,
                "the same call gave wrong values once, and right ones when it was repeated");
  if (screened != right)
    throw std::logic_error("the sweep's screen is wrong for " + call_text(call));
  // The second call took as long as the first.
  return 2 * reply.seconds;
}

void sweep_segment(Probe& probe, const Sweep& sweep, Range segment) {
  if (sweep.counts_only)
    return rules::count_extremes(probe, sampler_call(sweep.feature, {}, {}), segment.count);
  const auto start = std::chrono::steady_clock::now();
  double in_backend = 0;
  const auto normals = std::make_shared<NormalSweep>(probe);
  for (u64 first = segment.first; first < segment.end(); first += kChunk) {
    const Call call = chunk_call(probe, sweep.feature, std::min(kChunk, segment.end() - first));
    const bool spot_check = first / kChunk % kSpotCheckEvery == 0;
    if (call.op == Op::normal) {
      normals->add(call, sweep.screens && !spot_check);
    } else {
      probe.settle();
      probe.screens = sweep.screens && !spot_check;
      in_backend += sweep_exact(probe, call, sweep.screen, spot_check);
    }
  }
  probe.defer([normals] { normals->finish(); });
  if (sweep.times == nullptr) return;
  sweep.times->backend += in_backend;
  sweep.times->verifying +=
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() - in_backend;
}

}  // namespace

std::vector<Case> sweep_cases(const Sweep& sweep) {
  const u64 chunks = (sweep.count + kChunk - 1) / kChunk;
  const u64 length = std::max((chunks + kMostCases - 1) / kMostCases * kChunk,
                              sweep.counts_only ? kShortestCount : 0);
  std::vector<Case> cases;
  for (u64 first = 0; first < sweep.count; first += length) {
    const Range segment{first, std::min(length, sweep.count - first)};
    cases.push_back({fmt::format("{}/{}/{}-to-{}", kSweepRule, name(sweep.feature), segment.first,
                                 segment.end()),
                     &sweep_rule(),
                     {sweep.feature},
                     [sweep, segment](Probe& probe) { sweep_segment(probe, sweep, segment); }});
  }
  return cases;
}

}  // namespace conform
