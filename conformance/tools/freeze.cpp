#include "conformance/tools/freeze.hpp"

#include <fmt/format.h>

#include "conformance/cases/attempt.hpp"
#include "conformance/diagnosis/hypotheses.hpp"
#include "conformance/rules/sampling.hpp"

namespace conform {
namespace {

constexpr u64 kLongestInFull = 4096;
// A key that is wider than this makes each vector long, so there are fewer of them.
constexpr u64 kWideKey = 64;

Json origin_of(const Description& backend, const Profile& profile) {
  Json origin{{"name", backend.name}, {"version", backend.version}, {"device", backend.device}};
  if (!backend.impl.empty()) origin["impl"] = backend.impl;
  origin["key"] = {{"dtype", name(profile.key_dtype)}, {"width", profile.key_width}};
  origin["batching"] = profile.batching == Batching::vmap ? "vmap" : "equal-rank";
  return origin;
}

// A purpose goes into source code, so it keeps only characters that no language reads in its own
// way.
std::string purpose_for(const Description& backend) {
  std::string label =
      excerpt(backend.name + (backend.version.empty() ? "" : " ") + backend.version, 60);
  std::replace_if(
      label.begin(), label.end(),
      [](char character) {
        return std::isalnum(static_cast<u8>(character)) == 0 &&
               std::string_view(" .-+").find(character) == std::string_view::npos;
      },
      '_');
  return fmt::format("Frozen: the answer of {}, which no oracle has checked.", label);
}

class Freezer {
 public:
  Freezer(Probe& probe, const FreezePlan& plan) : probe_(probe), plan_(plan) {}

  std::vector<Topic> topics() {
    for (const std::string& operation : plan_.operations) {
      topics_.push_back({.name = "frozen-" + operation,
                         .frozen_from = origin_of(probe_.backend, probe_.profile)});
      for (const Feature feature : probe_.backend.features) {
        if (name(feature.op) == operation) add_calls(feature);
      }
    }
    probe_.restart();
    // In the same order, a hidden state would give the same answers again.
    std::for_each(topics_.rbegin(), topics_.rend(), [&](const Topic& topic) {
      std::for_each(topic.cases.rbegin(), topic.cases.rend(),
                    [&](const Golden& golden) { require_again(golden); });
    });
    return std::move(topics_);
  }

 private:
  void require_again(const Golden& golden) {
    probe_.same("a call gives the same bits in a new process", golden.expected.first,
                probe_.get(golden.call));
    if (golden.next_key)
      probe_.same("a call gives the same next key in a new process", *golden.next_key,
                  probe_.next_key());
  }

  void add_calls(Feature feature) {
    const Profile& profile = probe_.profile;
    if (feature.op == Op::key && plan_.seeds.empty()) {
      for (const Int seed : edge_integers({0, pow2(probe_.backend.seed_bits) - 1}))
        add(decimal(seed), key_call(seed));
      return;
    }
    for (const Int seed : plan_.seeds.empty() ? std::set<Int>{42} : plan_.seeds) {
      const std::string label = "seed-" + decimal(seed);
      const Array key = probe_.get(key_call(seed));
      if (feature.op == Op::key) {
        add(label, key_call(seed));
      } else if (feature.op == Op::split) {
        for (const int num : {1, 2, 5, 67})
          add(fmt::format("{}/{}", label, num), split_call(key, num));
      } else if (feature.op == Op::fold_in) {
        for (const Int value : edge_integers({0, pow2(32) - 1}))
          add(label + "/" + decimal(value), fold_in_call(key, value));
      } else if (plan_.shapes.empty()) {
        add_draws(feature, label, key);
      } else {
        for (const Shape& shape : plan_.shapes)
          add(label + "/" + shape_text(shape), sampler_call(feature, key, shape));
      }
    }
    if (plan_.seeds.empty() && plan_.shapes.empty() && probe_.backend.batches &&
        takes_key(feature.op) && is_main(feature)) {
      const Call call = draws(feature.op) ? sampler_call(feature, {}, {}) : Call{feature.op};
      add("batch", rules::sized(profile, call, probe_.keys({3}), {rules::kShort.length, 3}));
    }
  }

  void add_draws(Feature sampler, const std::string& label, const Array& key) {
    const Operation& described = operation(sampler.op);
    const bool is_usual = sampler.dtype == described.usual_dtype;
    std::vector<Shape> shapes{{rules::kShort.length}, {rules::kStatisticalDraw.length}};
    if (is_usual)
      shapes.insert(shapes.end(), {{}, {4, 5}, {rules::kBulk.length}, {rules::kChunkOfCount + 1}});
    for (const Shape& shape : shapes)
      add(label + "/" + shape_text(shape), sampler_call(sampler, key, shape));
    if (!is_usual && probe_.profile.key_width > kWideKey) return;
    for (const auto& [setting, call] : hard_calls(sampler, key)) {
      if (has_default_parameters(call) || !has_meaning(call)) continue;
      add(fmt::format("{}/{}", label, setting), with_key(call, key, {rules::kShort.length}));
    }
  }

  // What the backend may refuse, and does, is left out.
  void add(const std::string& detail, const Call& call) {
    const Profile& profile = probe_.profile;
    if (refusal(profile, call)) return;
    const bool is_owed = must_accept(profile, call) && profile.seeds.contain(call.seed) &&
                         profile.fold_values.contain(call.value);
    const auto output = is_owed ? probe_.get(call) : probe_.get_unless_refused({call});
    if (!output) return;
    const std::string ending = name(call.feature()) + "/" + detail;
    Golden golden{.id = "frozen/" + ending,
                  .rule = std::string(kUserVectorsRule),
                  .purpose = purpose_for(probe_.backend),
                  .call = call,
                  .shape = output->shape,
                  .expected = {.first = output->slice({0, output->size()})},
                  .detail = ending};
    if (output->size() > kLongestInFull) golden.sha256 = sha256(output->bytes);
    if (draws(call.op) && probe_.backend.has(Trait::next_key)) golden.next_key = probe_.next_key();
    topics_.back().cases.push_back(std::move(golden));
  }

  Probe& probe_;
  const FreezePlan& plan_;
  std::vector<Topic> topics_;
};

}  // namespace

std::variant<std::vector<Topic>, Failure> freeze(Backend& backend, const Profile& profile,
                                                 const FreezePlan& plan) {
  const Description description = backend.describe();
  const Hypotheses hypotheses(profile);
  const Rule rule{std::string(kUserVectorsRule)};
  std::vector<Topic> topics;
  const Attempt made =
      attempt({backend, profile, description, hypotheses},
              {"frozen", &rule, {}, [&](Probe& probe) { topics = Freezer(probe, plan).topics(); }});
  if (made.result.failure) return *made.result.failure;
  if (made.result.outcome != Outcome::pass) return Failure{.message = made.result.reason};
  return topics;
}

}  // namespace conform
