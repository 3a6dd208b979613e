#include "conformance/experiments/lineages.hpp"

#include <fmt/format.h>

#include "conformance/backend/request_json.hpp"
#include "conformance/experiments/edits.hpp"
#include "vectors/encoding/json.hpp"
#include "vectors/encoding/text.hpp"

namespace conform {
namespace {

constexpr size_t kMostStepsSpelt = 3;

std::string step_text(const std::string& key, const Derivation& step) {
  const Call& call = step.call;
  if (call.op == Op::key) return fmt::format("key({})", decimal(call.seed));
  if (call.op == Op::split) return fmt::format("split({}, {})[{}]", key, call.num, step.child);
  if (call.op == Op::fold_in) return fmt::format("fold_in({}, {})", key, decimal(call.value));
  return fmt::format("{}({}, {}).next_key", name(call.feature()), key, number_of(step));
}

Call call_from(const Array& key, const Derivation& step) {
  Call call = step.call;
  call.key = key;
  return call;
}

}  // namespace

Int number_of(const Derivation& step) {
  const Call& call = step.call;
  return call.op == Op::split ? step.child
         : draws(call.op)     ? element_count(call.shape)
                              : number_in(call);
}

Derivation with_number(Derivation step, Int number) {
  Call& call = step.call;
  if (call.op == Op::split) {
    step.child = static_cast<u64>(number);
    call.num = std::max(call.num, static_cast<std::int64_t>(number) + 1);
  } else if (draws(call.op)) {
    call.shape = {static_cast<u64>(number)};
  } else {
    set_number(call, number);
  }
  return step;
}

bool is_same_step(const Derivation& one, const Derivation& other) {
  return one == other || (gives_keys(one.call.op) && gives_keys(other.call.op) &&
                          (one.call.op == Op::key) == (other.call.op == Op::key) &&
                          number_of(one) == number_of(other));
}

std::string lineage_text(const Lineage& lineage, const std::string& root_name) {
  std::string text = root_name;
  std::span<const Derivation> steps = lineage.steps;
  if (lineage.root.size() == 0) {
    text = step_text("", steps.front());
    steps = steps.subspan(1);
  }
  if (steps.size() <= kMostStepsSpelt) {
    for (const Derivation& step : steps) text = step_text(text, step);
    return text;
  }
  if (std::ranges::count(steps, steps.front()) == std::ssize(steps))
    return fmt::format("{} after {} steps of {}", text, grouped(steps.size()),
                       step_text("k", steps.front()));
  return fmt::format("{} after {} steps from {} to {}", text, grouped(steps.size()),
                     step_text("k", steps.front()), step_text("k", steps.back()));
}

std::optional<Array> KeyMaker::step_from(const Array& key, const Derivation& step) {
  const Request request{call_from(key, step)};
  const auto [known, is_new] = replies_.try_emplace(json_line(request_json(request)));
  if (is_new && lab_.can_ask(request)) {
    Observation seen = lab_.try_out(request, [](Probe& probe, const Request& sent, Array& keys) {
      keys = probe.get_unless_refused(sent).value_or(Array());
      if (draws(sent.call.op) && keys.size() > 0) keys = probe.next_key();
    });
    if (seen.output.size() > 0) known->second = std::move(seen.output);
  }
  if (!known->second) return std::nullopt;
  const u64 words = lab_.session.profile.key_width;
  return known->second->slice({step.child * words, words});
}

std::optional<Array> KeyMaker::key_of(const Lineage& lineage) {
  std::optional<Array> key = lineage.root;
  for (const Derivation& step : lineage.steps) {
    if (key) key = step_from(*key, step);
  }
  return key;
}

std::optional<Call> KeyMaker::last_call(const Lineage& lineage) {
  if (lineage.steps.empty()) return std::nullopt;
  const auto key = key_of({lineage.root, {lineage.steps.begin(), lineage.steps.end() - 1}});
  return key ? std::optional(call_from(*key, lineage.steps.back())) : std::nullopt;
}

}  // namespace conform
