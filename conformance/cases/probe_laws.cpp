// The probe's claims that compare a backend with itself.
#include "conformance/cases/probe.hpp"
#include "conformance/diagnosis/wrong_elements.hpp"

namespace conform {

// A law says that two answers clash; the oracle, where there is one, says which is wrong and how.
void Probe::blame_wrong_reply(const std::string& complaint) {
  for (auto& [request, output] : unjudged_) {
    const Call call = request.effective_call();
    const Array values = output ? *output : output_of(request);
    const JudgedOutput sample(values, request.windows);
    if (agreement(sample, oracle_for(call, sample)).holds() || is_widened(profile, call, sample))
      continue;
    CaseFailed found = wrong_values(request, sample, oracle_for(call, sample));
    found.failure.message = complaint + "; against the oracle, this call is wrong";
    throw std::move(found);
  }
}

void Probe::fail_law(Failure broken) {
  blame_wrong_reply(broken.message);
  throw CaseFailed{std::move(broken)};
}

void Probe::same(const std::string& claim, const Array& expected, const Array& actual,
                 const std::string& grounds) {
  result_.compared += actual.size();
  if (expected.bytes == actual.bytes) return;
  Failure broken = failure(Symptom::law_broken, "this law is broken: " + claim);
  if (!profile.has_oracle()) broken.grounds = grounds;
  if (expected.bytes.size() == actual.bytes.size())
    broken.difference = exact_difference(expected, actual);
  blame_wrong_reply(broken.message);
  if (!unjudged_.empty() && latest_ && latest_->call.op == Op::normal) {
    broken.grounds = kTwoWays;
    // An output that was not kept has been asked for again, and may have been another.
    broken.each_is_allowed =
        std::ranges::all_of(unjudged_, [](const Exchange& one) { return one.output.has_value(); });
    if (broken.each_is_allowed)
      broken.message +=
          "; each reply is within its error bound, so one element is worked out in two ways";
  }
  throw CaseFailed{std::move(broken)};
}

void Probe::differ(const std::string& claim, const Array& one, const Array& other) {
  result_.compared += one.size();
  require_but_for_chance(one.bytes != other.bytes, "this law is broken: " + claim);
}

void Probe::require_but_for_chance(bool holds, const std::string& complaint,
                                   const std::string& grounds) {
  if (!holds && profile.has_oracle() && profile.key_bits() < 64)
    return blame_wrong_reply(complaint);
  require(holds, complaint, grounds);
}

void Probe::report_clash(const Call& call, const Clash& clash, const std::string& complaint) {
  if (profile.has_oracle()) return require_but_for_chance(false, complaint);
  refer_to({call});
  Failure broken = failure(Symptom::law_broken, complaint);
  broken.grounds = kNumbersClash;
  broken.clash = clash;
  throw CaseFailed{std::move(broken)};
}

void Probe::report_relatives(Relatives relatives, const std::string& complaint) {
  if (profile.has_oracle()) return require_but_for_chance(false, complaint);
  Failure broken = failure(Symptom::law_broken, complaint);
  broken.relatives = std::make_shared<const Relatives>(std::move(relatives));
  throw CaseFailed{std::move(broken)};
}

void Probe::report_cohort(Cohort cohort, const std::string& complaint) {
  if (profile.has_oracle()) return require_but_for_chance(false, complaint);
  Failure broken = failure(Symptom::law_broken, complaint);
  broken.cohort = std::make_shared<const Cohort>(std::move(cohort));
  throw CaseFailed{std::move(broken)};
}

// A case's nth claim gets 1 / (n (n + 1)) of its share, so that any number of them fit.
std::optional<std::string> Probe::complaint_of(const std::vector<Count>& counts) {
  const double nth = ++statistical_claims_;
  const double share = kFalseAlarmBudget / 2 / static_cast<double>(session_.registered_cases);
  return implausible(counts, share / (nth * (nth + 1)));
}

void Probe::require_plausible(const std::vector<Count>& counts, const std::string& grounds) {
  if (const auto complaint = complaint_of(counts))
    require_but_for_chance(false, *complaint, grounds);
}

void Probe::require(bool holds, const std::string& complaint, const std::string& grounds) {
  if (holds) return;
  Failure broken = failure(Symptom::law_broken, complaint);
  broken.grounds = grounds;
  fail_law(std::move(broken));
}

}  // namespace conform
