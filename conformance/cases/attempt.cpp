#include "conformance/cases/attempt.hpp"

#include <fmt/format.h>

#include <chrono>
#include <new>

namespace conform {
namespace {

void skip_unless_runnable(const Session& session, const Case& one) {
  const Description& backend = session.description;
  if (one.rule->is_declined(session.profile, backend))
    throw CaseSkipped{Skip::declined, "the backend declines " + one.rule->id};
  if (const auto trait = one.rule->trait; trait && !backend.has(*trait))
    throw CaseSkipped{Skip::missing_trait, "the backend lacks the trait " + name(*trait), *trait};
  for (const Feature feature : one.needs) {
    if (!backend.features.contains(feature))
      throw CaseSkipped{Skip::missing_feature, "the backend lacks " + name(feature), feature};
  }
  if (session.tier < one.tier_for(backend)) {
    throw CaseSkipped{Skip::spared_shape,
                      "the backend compiles each shape, so further shapes wait for --tier=full"};
  }
}

void record_skip(CaseResult& result, CaseSkipped skipped) {
  result.outcome = Outcome::skipped;
  result.skip = skipped.skip;
  result.reason = std::move(skipped.reason);
  result.lacks = skipped.lacks;
}

}  // namespace

CaseResult result_for(const Case& one) {
  return {.id = one.id, .rule = one.rule->id, .tier = one.schedule.tier, .feature = one.feature()};
}

void record_loss(CaseResult& result, Failure failure, const BackendLost& lost) {
  // The three enumerations give these the same names.
  result.outcome = parse_enum<Outcome>(name(lost.kind)).value();
  failure.symptom = parse_enum<Symptom>(name(lost.kind)).value();
  failure.message = lost.what();
  failure.log = lost.log;
  result.failure = std::move(failure);
}

Attempt attempt(const Session& session, const Case& one) {
  return OpenAttempt(session, one, false).close();
}

OpenAttempt::OpenAttempt(const Session& session, const Case& one, bool defers)
    : session_(session), case_(one), made_{result_for(one)}, probe_(session_, made_.result) {
  probe_.defers = defers;
  step([&] {
    skip_unless_runnable(session_, case_);
    try {
      case_.body(probe_);
    } catch (...) {
      // The claim that is waiting came first, and so does its failure.
      probe_.settle();
      throw;
    }
  });
}

double OpenAttempt::settle() {
  return is_settled() ? 0 : step([&] { probe_.settle(); });
}

Attempt OpenAttempt::close() && {
  settle();
  made_.ending = probe_.ending();
  return std::move(made_);
}

// The case passes when a step leaves nothing to claim.
double OpenAttempt::step(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  CaseResult& result = made_.result;
  try {
    work();
    if (is_settled()) {
      probe_.conclude();
      result.outcome = Outcome::pass;
    }
  } catch (CaseFailed& failed) {
    result.outcome = Outcome::fail;
    result.failure = std::move(failed.failure);
    if (case_.rule->declinable && !session_.profile.has_oracle() &&
        result.failure->symptom == Symptom::law_broken && result.failure->grounds != kRepeatsItself)
      result.failure->message +=
          fmt::format(" (a design that does not promise this may decline {})", case_.rule->id);
  } catch (CaseSkipped& skipped) {
    record_skip(result, std::move(skipped));
  } catch (const NotRecorded& missing) {
    record_skip(result, {Skip::not_recorded, missing.what()});
  } catch (const BackendLost& lost) {
    // A process that did not start has not seen the request.
    record_loss(result,
                lost.at_start ? Failure{.request = "hello"} : probe_.failure(Symptom::crash, ""),
                lost);
    made_.lost_at_start = lost.at_start;
  } catch (const Interrupted&) {
    throw;
  } catch (const InputError&) {
    throw;
  } catch (const std::bad_alloc&) {
    result.reason = "conform ran out of memory";
  } catch (const std::exception& error) {
    result.reason = std::string("internal error: ") + error.what();
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  result.seconds += elapsed.count();
  return elapsed.count();
}

}  // namespace conform
