#include "conformance/experiments/repeats.hpp"

#include "conformance/cases/self_laws.hpp"

namespace conform {
namespace {

constexpr size_t kRepeats = 4;
constexpr u64 kLongDraw = u64{1} << 20;
// Of a longer history, the calls of the same operation are searched, and then one of each kind.
constexpr size_t kLongestHistory = 1024;

bool are_same(const Observation& one, const Observation& other) {
  return one.output == other.output && one.failure.has_value() == other.failure.has_value();
}

std::vector<Observation> ask_repeatedly(const Ask& ask, const Request& request) {
  std::vector<Observation> all;
  while (all.size() < (element_count(request.call.shape) > kLongDraw ? 2 : kRepeats)) {
    all.push_back(ask(request));
    if (!all.back().is_known) return {};
    if (all.back().failure && costs_a_restart(all.back().failure->symptom)) break;
  }
  return all;
}

// The first with each feature, variant, trait and order of size.
std::vector<AnyRequest> one_of_each_kind(const std::vector<AnyRequest>& requests) {
  std::set<std::tuple<Feature, std::optional<std::string>, std::optional<Trait>, u64>> seen;
  std::vector<AnyRequest> kept;
  for (const AnyRequest& any : requests) {
    const auto* one = std::get_if<Request>(&any);
    if (one != nullptr && seen.emplace(one->call.feature(), one->variant, kind_of(*one).trait,
                                       (std::bit_width(element_count(one->call.shape)) + 3) / 4)
                              .second)
      kept.push_back(any);
  }
  return kept;
}

}  // namespace

bool are_alike(const Failure& one, const Failure& other) {
  const auto wrong = [](const Failure& failure) {
    const Difference difference = failure.difference.value_or(Difference{});
    return std::tuple(difference.index, difference.wrong, difference.actual);
  };
  // The lab may show such a law broken by other rows than the case did.
  if (self_law_of(one) != nullptr) return one.grounds == other.grounds;
  return one.symptom == other.symptom && wrong(one) == wrong(other);
}

Repeats repeat(Lab& lab, const Ask& ask, const Failure& first) {
  const std::vector<Observation> all = ask_repeatedly(ask, *first.sent);
  if (all.empty()) return {};
  const auto failing = std::find_if(
      all.begin(), all.end(), [](const Observation& seen) { return seen.failure.has_value(); });
  const bool agree = std::all_of(
      all.begin(), all.end(), [&](const Observation& seen) { return are_same(seen, all.front()); });
  if (failing == all.end()) return {Constancy::right};
  if (agree && are_alike(*failing->failure, first)) return {Constancy::constant, *failing};

  std::array<std::vector<Observation>, 2> processes;
  for (auto& process : processes) {
    if (lab.restart()) process = ask_repeatedly(ask, *first.sent);
    if (process.empty()) return {agree ? Constancy::constant : Constancy::unknown, *failing};
  }
  const auto is_steady = [](const std::vector<Observation>& process) {
    return std::ranges::all_of(
        process, [&](const Observation& seen) { return are_same(seen, process.front()); });
  };
  const bool steady = agree && std::ranges::all_of(processes, is_steady);
  if (!std::ranges::equal(processes[0], processes[1], are_same))
    return {steady ? Constancy::by_process : Constancy::racy, *failing};
  const auto again = std::ranges::find_if(
      processes[0], [](const Observation& seen) { return seen.failure.has_value(); });
  if (again == processes[0].end()) return {Constancy::right};
  return {is_steady(processes[0]) ? Constancy::constant : Constancy::after_itself, *again};
}

std::optional<EarlierCall> find_earlier_call(Lab& lab, const Ask& ask,
                                             std::vector<AnyRequest> earlier,
                                             const Request& request) {
  Observation failing;
  const auto fails_after = [&](std::span<const AnyRequest> calls) {
    if (!lab.restart()) return false;
    lab.replay(calls);
    Observation seen = ask(request);
    if (seen.failure) failing = seen;
    return seen.failure.has_value();
  };
  if (earlier.empty()) return std::nullopt;
  if (fails_after(std::span(earlier).last(1))) return EarlierCall{earlier.back(), failing};
  const auto bisect = [&](std::span<const AnyRequest> left) -> std::optional<EarlierCall> {
    // Where the later half is not enough, the earlier is taken on trust until the end.
    bool is_shown = false;
    while (left.size() > 1) {
      is_shown = fails_after(left.subspan(left.size() / 2));
      left = is_shown ? left.subspan(left.size() / 2) : left.first(left.size() / 2);
    }
    if (left.empty() || (!is_shown && !fails_after(left))) return std::nullopt;
    return EarlierCall{left.front(), failing};
  };
  if (earlier.size() <= kLongestHistory) return bisect(earlier);
  const std::vector<AnyRequest> kinds = one_of_each_kind(earlier);
  std::erase_if(earlier, [&](const AnyRequest& any) {
    return !std::holds_alternative<Request>(any) ||
           std::get<Request>(any).call.op != request.call.op;
  });
  const auto found = bisect(earlier);
  return found ? found : bisect(kinds);
}

}  // namespace conform
