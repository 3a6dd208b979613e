#include "conformance/tools/selftest.hpp"

#include <mutex>

#include "conformance/compare/parallel.hpp"
#include "conformance/mutants/pair.hpp"

namespace conform {
namespace {

constexpr double kShareToDiagnose = 0.9;
// A prime, so that the sample does not keep to the same profiles.
constexpr size_t kSampleOneIn = 7;

RunResult run_model(const Suite& suite, Backend& backend, u64 seed,
                    const std::function<bool(const Case&)>& wanted,
                    const std::string& unknown_faults = "") {
  std::vector<Case> cases;
  for (const Case& one : suite.cases) {
    if (one.schedule.tier != Tier::full && wanted(one)) cases.push_back(one);
  }
  return run_cases(backend, suite.profile, cases,
                   {.selection = {Tier::huge, seed}, .unknown_faults = unknown_faults});
}

bool is_light(const Case& one) { return !one.schedule.heavy && one.schedule.tier == Tier::quick; }

// "Values are wrong" is no explanation.
bool says_what_or_when(const Cause& cause) {
  return cause.id != kUnrelated ||
         (cause.finding && (!cause.finding->conditions.empty() || !cause.finding->where.empty()));
}

bool is_its_cause(const Mutant& mutant, const Cause& cause) {
  return cause.id == mutant.expected_cause() && says_what_or_when(cause) &&
         (cause.text.find(mutant.condition) != std::string::npos ||
          std::ranges::any_of(cause.conditions, [&](const std::string& text) {
            return text.find(mutant.condition) != std::string::npos;
          }));
}

Diagnosed judge_diagnosis(const Mutant& mutant, const std::vector<Cause>& causes) {
  bool right = false;
  for (const Cause& cause : causes) {
    if (cause.reproduced && cause.id != mutant.expected_cause()) return Diagnosed::wrong;
    right |= is_its_cause(mutant, cause);
  }
  return right ? Diagnosed::right : Diagnosed::vague;
}

std::string texts_of(const std::vector<Cause>& causes) {
  std::string texts;
  for (const Cause& cause : causes)
    texts += (texts.empty() ? "" : "\n") + cause.id + ": " + cause.text;
  return texts;
}

// A heavy case of a feature that the mutant leaves alone would only cost time.
bool can_touch(const Mutant& mutant, const Case& one) {
  return !mutant.scope || std::any_of(one.needs.begin(), one.needs.end(), [&](Feature feature) {
    return mutant.scope(sampler_call(feature, Array(DType::u8, {4096, 2}), {u64{1} << 40}));
  });
}

// Whether the profile has any of the calls that the mutant is limited to.
bool has_scope(const Mutant& mutant, const Profile& profile) {
  const Array one(profile.key_dtype, {profile.key_width});
  const Array many(profile.key_dtype, {1025, profile.key_width});
  return !mutant.scope || std::ranges::any_of(profile.features, [&](Feature feature) {
    return mutant.scope(sampler_call(feature, one, {3})) ||
           mutant.scope(sampler_call(feature, many, {1025, 1, 1, 1, 1025}));
  });
}

bool fails_when_spared(const Mutant& mutant, const Suite& suite, u64 seed, bool own_rule) {
  static const Dialect compiling{.advertise = [](Description& description) {
    description.traits.insert(Trait::compiles_shapes);
  }};
  std::vector<Case> cases;
  for (const Case& one : suite.cases) {
    if (one.schedule.tier == Tier::quick && (one.rule->id == mutant.rule) == own_rule &&
        (is_light(one) || can_touch(mutant, one)))
      cases.push_back(one);
  }
  ModelBackend backend(*generator_for(suite.profile.name), &mutant, &compiling);
  return run_cases(backend, suite.profile, cases,
                   {.selection = {Tier::quick, seed}, .fail_fast = true, .experiments = false})
             .failures() > 0;
}

// Its own rule's cases, and if `whole` the other rules' light ones.
bool meets(const Mutant& mutant, const Case& one, bool whole) {
  return one.rule->id == mutant.rule ? is_light(one) || can_touch(mutant, one)
                                     : whole && is_light(one);
}

void try_mutant(MutantTrial& trial, const Suite& suite, bool whole,
                const SelftestOptions& options) {
  const Mutant& mutant = *trial.mutant;
  const u64 seed = options.seed;
  // A fault of huge outputs is beyond the quick tier for any backend.
  const bool is_quick = std::any_of(suite.cases.begin(), suite.cases.end(), [&](const Case& one) {
    return one.rule->id == mutant.rule && one.schedule.tier == Tier::quick;
  });
  if (is_quick && fails_when_spared(mutant, suite, seed, true)) {
    trial.caught_by.insert(mutant.rule);
    if (!whole) return;
  } else if (is_quick) {
    trial.escapes_when_spared = !fails_when_spared(mutant, suite, seed, false);
  }
  const auto run_with = [&](const std::string& unknown_faults) {
    ModelBackend backend(*generator_for(suite.profile.name), &mutant);
    size_t turn = 0;
    return run_model(
        suite, backend, seed,
        [&](const Case& one) {
          return meets(mutant, one, whole && (!options.sample || ++turn % kSampleOneIn == 0));
        },
        unknown_faults);
  };
  const RunResult run = run_with("");
  for (const CaseResult& result : run.cases) {
    if (is_failure(result.outcome)) trial.caught_by.insert(result.rule);
  }
  if (!whole) return;
  trial.diagnosed = judge_diagnosis(mutant, run.causes);
  trial.diagnosis = texts_of(run.causes);
  trial.causes = run.causes.size();
  if (options.sample) return;

  const bool is_named = std::ranges::any_of(run.causes, &Cause::reproduced);
  const std::vector<Cause> unaided = is_named ? run_with("*").causes : run.causes;
  trial.unaided_diagnosis = texts_of(unaided);
  trial.explained_unaided = unaided.size() == 1 && says_what_or_when(unaided.front());
  trial.misnamed_when_unseen =
      is_named && std::ranges::any_of(run_with(escape_glob(mutant.expected_cause())).causes,
                                      &Cause::reproduced);
}

void try_pair(PairTrial& trial, const Suite& suite, u64 seed) {
  const auto [one, other] = trial.mutants;
  PairBackend backend(*generator_for(suite.profile.name), *one, *other);
  const RunResult run = run_model(suite, backend, seed, [&](const Case& tried) {
    return std::ranges::any_of(trial.mutants,
                               [&](const Mutant* mutant) { return meets(*mutant, tried, true); });
  });
  for (const Mutant* mutant : trial.mutants)
    trial.shown += std::ranges::any_of(
                       run.causes, [&](const Cause& cause) { return is_its_cause(*mutant, cause); })
                       ? 1
                       : 0;
  trial.causes = run.causes.size();
  trial.diagnosis = texts_of(run.causes);
}

// Of mutants that the quick tier catches, and that have different causes.
std::vector<PairTrial> random_pairs(const Suite& suite, const SelftestOptions& options) {
  std::vector<const Mutant*> candidates;
  for (const Mutant& mutant : all_mutants()) {
    if (suite.profile.has_oracle() && can_catch(mutant, suite.profile) && !mutant.advertise &&
        mutant.rule != "windows/huge")
      candidates.push_back(&mutant);
  }
  Dice dice("pairs", options.seed);
  std::vector<PairTrial> pairs;
  while (!candidates.empty() && pairs.size() < options.pairs) {
    const std::array mutants{dice.pick(candidates), dice.pick(candidates)};
    if (mutants[0]->expected_cause() != mutants[1]->expected_cause()) pairs.push_back({mutants});
  }
  return pairs;
}

void try_lawful(LawfulTrial& trial, const Suite& suite, const Dialect& dialect) {
  ModelBackend backend(*generator_for(suite.profile.name), nullptr, &dialect);
  for (const CaseResult& result : run_model(suite, backend, trial.seed, is_light).cases) {
    if (is_failure(result.outcome) && !trial.false_alarm)
      trial.false_alarm = result.id + ": " + result.failure->message;
  }
}

std::vector<std::string> idle_rules(const std::vector<Suite>& suites,
                                    const std::vector<MutantTrial>& trials) {
  std::set<std::string> idle;
  for (const Suite& suite : suites) {
    for (const Case& one : suite.cases) {
      if (one.rule->kind != RuleKind::observation) idle.insert(one.rule->id);
    }
  }
  for (const MutantTrial& trial : trials) {
    if (trial.caught()) idle.erase(trial.mutant->rule);
  }
  // In one profile alone, a rule's mutants may all be of others.
  std::map<std::string, bool> has_mutant_here;
  for (const Mutant& mutant : all_mutants())
    has_mutant_here[mutant.rule] |= can_catch(mutant, suites.front().profile);
  for (const auto& [rule, has_one] : has_mutant_here) {
    if (suites.size() == 1 && !has_one) idle.erase(rule);
  }
  return {idle.begin(), idle.end()};
}

}  // namespace

bool can_catch(const Mutant& mutant, const Profile& profile) {
  return mutant.applies_to(*generator_for(profile.name)) &&
         has_scope(mutant, *generator_for(profile.name)) &&
         find_rule(mutant.rule)->applies_to(profile);
}

size_t SelftestResult::count(Diagnosed diagnosed) const {
  return std::count_if(mutants.begin(), mutants.end(),
                       [&](const MutantTrial& trial) { return trial.diagnosed == diagnosed; });
}

size_t SelftestResult::escapes_when_spared() const {
  return std::count_if(mutants.begin(), mutants.end(),
                       [](const MutantTrial& trial) { return trial.escapes_when_spared; });
}

bool SelftestResult::passed() const {
  const auto measured = static_cast<double>(mutants.size() - count(Diagnosed::not_measured));
  return idle_rules.empty() && escapes_when_spared() == 0 && count(Diagnosed::wrong) == 0 &&
         static_cast<double>(count(Diagnosed::right)) >= kShareToDiagnose * measured &&
         std::all_of(mutants.begin(), mutants.end(),
                     [](const MutantTrial& trial) { return trial.caught(); }) &&
         std::none_of(lawful.begin(), lawful.end(),
                      [](const LawfulTrial& trial) { return trial.false_alarm.has_value(); });
}

SelftestResult selftest(const std::vector<Suite>& suites, const SelftestOptions& options) {
  SelftestResult result;
  std::vector<std::function<void()>> jobs;
  auto is_passed_over = [&, turn = size_t{0}]() mutable {
    return options.sample && ++turn % kSampleOneIn != 0;
  };
  for (const Mutant& mutant : all_mutants()) {
    bool first = true;
    for (const Suite& suite : suites) {
      if (!glob_matches(options.mutants, mutant.name) || !can_catch(mutant, suite.profile))
        continue;
      if (!first && is_passed_over()) continue;
      result.mutants.push_back({&mutant, suite.profile.name});
      // Only an oracle can name a cause.
      jobs.emplace_back([&, index = result.mutants.size() - 1,
                         whole = std::exchange(first, false) && suite.profile.has_oracle()] {
        try_mutant(result.mutants[index], suite, whole, options);
      });
    }
  }
  if (jobs.empty())
    throw InputError("\"" + options.mutants + "\" matches no mutant; see `conform list mutants`");

  result.pairs = random_pairs(suites.front(), options);
  for (PairTrial& trial : result.pairs)
    jobs.emplace_back([&] { try_pair(trial, suites.front(), options.seed); });

  u64 seed = options.seed;
  for (const Dialect& dialect : lawful_dialects()) {
    for (const Suite& suite : suites) {
      if (&suite != &suites.front() && is_passed_over()) continue;
      for (u64 turn = 0; turn < options.seeds; ++turn) {
        result.lawful.push_back({dialect.name, suite.profile.name, seed++});
        jobs.emplace_back([&, index = result.lawful.size() - 1] {
          try_lawful(result.lawful[index], suite, dialect);
        });
      }
    }
  }

  std::mutex reporting;
  size_t done = 0;
  for_each_index(jobs.size(), 1, [&](size_t index) {
    jobs[index]();
    const std::lock_guard lock(reporting);
    if (options.progress) options.progress(++done, jobs.size());
  });
  if (options.mutants == "*") result.idle_rules = idle_rules(suites, result.mutants);
  return result;
}

}  // namespace conform
