#include "conformance/experiments/decisions.hpp"

#include <fmt/format.h>

#include "conformance/cases/self_laws.hpp"
#include "conformance/experiments/study.hpp"
#include "vectors/encoding/hex.hpp"

namespace conform {
namespace {

constexpr size_t kMostDecisionStudies = 12;

// Only a call that the contract refuses on the same grounds tells anything.
Ask ask_to_refuse(Lab& lab, const Failure& failed) {
  return [&lab, grounds = failed.grounds_start()](const Request& request) -> Observation {
    const auto reason = refusal(lab.session.profile, request.call);
    if (!lab.session.description.features.contains(request.call.feature()) || !reason ||
        Failure{.grounds = *reason}.grounds_start() != grounds)
      return {};
    return lab.try_out(
        request, [](Probe& probe, const Request& sent, Array&) { probe.check_refused(sent.call); });
  };
}

Ask ask_to_agree(Lab& lab) {
  return [&lab](const Request& request) -> Observation {
    if (!lab.session.description.features.contains(request.call.feature())) return {};
    if (!request.variant) return {.is_known = true};
    return lab.try_out(
        request,
        [](Probe& probe, const Request& sent, Array&) {
          require_same_decision(probe, sent.call, {*sent.variant});
        },
        2);
  };
}

// The usual edits assume a valid call, so these are few, and take nothing for granted.
class DecisionStudy {
 public:
  explicit DecisionStudy(Specimen specimen) : specimen_(std::move(specimen)) {}

  Study carry_out() {
    drop_traits(specimen_);
    drop_batch();
    shrink_shape();
    for (const Parameter& parameter : operation(specimen_.call().op).parameters) {
      if (specimen_.seen().failure->symptom == Symptom::accepted_invalid &&
          (parameter.type == Parameter::Type::integer || parameter.type == Parameter::Type::count))
        shrink_integer(parameter);
    }
    Study study{.finding = bare_finding(*specimen_.seen().failure),
                .needs = specimen_.needs(),
                .message = specimen_.seen().failure->message};
    if (draws(specimen_.call().op)) {
      const FeaturesNeeded features = features_needed(specimen_);
      study.finding.features = features.conditions;
      study.finding.dtypes = features.wrong_dtypes;
    }
    for (const Need& need : study.needs) study.finding.conditions.push_back(need.condition);
    return study;
  }

 private:
  using Answer = Specimen::Answer;

  Answer adopt(const std::function<void(Call&)>& change) {
    const Request other = with_parameters(specimen_.request(), change);
    return other.call == specimen_.call() ? Answer::fails : specimen_.adopt(other);
  }

  void drop_batch() {
    const u64 words = specimen_.profile.key_width;
    const Array keys = specimen_.call().key;
    if (keys.shape.size() < 2 || keys.shape.back() != words) return;
    const Array spare =
        specimen_.profile.has_oracle() ? specimen_.dice.keys(specimen_.profile) : keys;
    if (spare.size() < words) return;
    const bool are_none = keys.size() == 0;
    if (adopt([&](Call& call) { call.key = spare.slice({0, words}); }) == Answer::passes)
      specimen_.note(Factor::keys, are_none ? "a batch of no keys" : "a batch of keys",
                     [=](const Request& other) {
                       return other.call.key.shape.size() > 1 &&
                              (!are_none || other.call.key.size() == 0);
                     });
  }

  void shrink_shape() {
    const Call call = specimen_.call();
    if (!draws(call.op) || call.key.shape.size() != 1) return;
    if (adopt([](Call& other) { other.shape = {1}; }) != Answer::passes) return;
    const bool is_empty = element_count(call.shape) == 0;
    specimen_.note(
        {{Factor::size,
          is_empty ? "an empty output"
                   : fmt::format("a shape such as [{}]", fmt::join(call.shape, ",")),
          !is_empty},
         [=](const Request& other) { return (element_count(other.call.shape) == 0) == is_empty; }});
  }

  // To the value nearest the valid ones, where a check is most often off, or else to a round one.
  void shrink_integer(const Parameter& parameter) {
    const Call call = specimen_.call();
    const Int given = std::get<Int>(parameter.get(call));
    const Int sign = given < 0 ? -1 : 1;
    const auto is_refused = [&](Int size) {
      Call other = call;
      parameter.set(other, sign * size);
      return refusal(specimen_.profile, other) == refusal(specimen_.profile, call);
    };
    const auto adopt_size = [&](Int size) {
      return adopt([&](Call& other) { parameter.set(other, sign * size); });
    };
    if (!is_refused(sign * given - 1) || !is_refused(sign * given + 1)) return;
    const Int nearest = is_refused(0) ? 0 : least_failing(0, sign * given, is_refused);
    if (adopt_size(nearest) != Answer::passes) return;
    for (Int step = 1;
         nearest + step < sign * given && adopt_size(nearest + step) != Answer::fails;)
      step *= 2;
    specimen_.note_example(Factor::parameters,
                           fmt::format("a `{}` such as {}, and not such as {}", parameter.name,
                                       decimal(std::get<Int>(parameter.get(specimen_.call()))),
                                       decimal(sign * nearest)),
                           [](const Request&) { return true; });
  }

  Specimen specimen_;
};

}  // namespace

void investigate_decisions(Lab& lab, RunResult& run) {
  std::vector<Failure*> open;
  for (CaseResult& result : run.cases) {
    if (is_failure(result.outcome) && result.failure->sent &&
        (result.failure->symptom == Symptom::accepted_invalid || result.failure->is_disagreement()))
      open.push_back(&*result.failure);
  }
  std::ranges::stable_sort(open, {}, [](const Failure* one) { return one->elements - 1; });
  std::vector<std::pair<const Failure*, std::vector<Need>>> known;
  size_t studies = 0;
  for (Failure* failed : open) {
    const auto found = std::ranges::find_if(known, [&](const auto& one) {
      return one.first->grounds_start() == failed->grounds_start() &&
             (!failed->is_disagreement() || one.first->sent->call.op == failed->sent->call.op) &&
             meets(*failed->sent, one.second);
    });
    if (found != known.end()) {
      failed->finding = found->first->finding;
      continue;
    }
    if (++studies > kMostDecisionStudies) continue;
    const Ask ask = failed->symptom == Symptom::accepted_invalid ? ask_to_refuse(lab, *failed)
                                                                 : ask_to_agree(lab);
    const auto is_same = [&](const Failure& seen) {
      return seen.symptom == failed->symptom && seen.grounds_start() == failed->grounds_start();
    };
    Observation seen = ask(*failed->sent);
    if (!seen.failure || !is_same(*seen.failure)) continue;
    const Call& call = failed->sent->call;
    const bool is_valid = draws(call.op) && key_count(call) > 0 && lab.can_ask(*failed->sent);
    // An edit of a valid call is to stay one.
    const Ask kept = [&](const Request& other) {
      return !is_valid || lab.can_ask(other) ? ask(other) : Observation{};
    };
    Specimen specimen(lab, kept, *failed->sent, std::move(seen), is_same);
    Study study = is_valid ? study_alone(lab.session, std::move(specimen))
                           : DecisionStudy(std::move(specimen)).carry_out();
    study.finding.id = name(failed->symptom);
    if (failed->is_disagreement()) study.finding.text = study.message;
    failed->finding = std::make_shared<Finding>(std::move(study.finding));
    known.emplace_back(failed, std::move(study.needs));
  }
}

}  // namespace conform
