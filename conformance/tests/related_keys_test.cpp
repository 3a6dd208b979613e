// Diagnosis by experiment of laws on related keys, where there is no oracle.
#include "causes_of.hpp"
#include "conformance/backend/errors.hpp"
#include "vectors/encoding/json.hpp"

namespace conform {
namespace {

using Catch::Contains;

// Child j and the fold with j are both this. `right` gives a sound key for any parent and number.
using Sound = std::function<KeyWords(const KeyWords&, u64)>;
Mutant deriving(const std::function<KeyWords(const Sound&, KeyWords, u64)>& child) {
  return {.alter = [child](Profile& profile) {
    const Sound right = [](const KeyWords& key, u64 value) {
      return stand_in().fold_in(stand_in(), key, value);
    };
    profile.fold_in = [=](const Profile&, const KeyWords& key, u64 value) {
      return child(right, key, value);
    };
    profile.next_key = [=](const Profile&, const KeyWords& key, const Call&) {
      return right(key, UINT64_MAX);
    };
  }};
}

// An f32 uniform is this function of its key and index, where it gives one.
Mutant drawing(const std::function<std::optional<double>(const Array& key, u64 index)>& value) {
  return {.behave = [value](const Model& model, const Request& request) {
    Reply reply = model.answer(request);
    const Call& call = request.call;
    if (call.feature() != Feature{Op::uniform, DType::f32} || reply.data.size() == 0) return reply;
    const u64 length = reply.data.size() / key_count(call);
    for (u64 at = 0; at < reply.data.size(); ++at) {
      if (const auto made = value(call.key.slice({at / length * 2, 2}), at % length))
        reply.data.set(at, float_bits(DType::f32, std::floor(*made * 0x1p24) * 0x1p-24));
    }
    return reply;
  }};
}

double hashed(u64 one, u64 other) {
  return static_cast<double>(Dice(std::to_string(one), other).next() >> 11) * 0x1p-53;
}

Cause studied_cause(const Mutant& mutant, const std::vector<std::string>& filters,
                    const Profile& generator = stand_in()) {
  ModelBackend backend(generator, &mutant);
  static std::map<const Profile*, Profile> laws;
  laws.try_emplace(&generator, profile_for(kLawsProfile, backend.describe()));
  const std::vector<Cause> causes = causes_of(backend, filters, laws.at(&generator));
  for (const Cause& cause : causes) UNSCOPED_INFO(cause.text);
  REQUIRE(causes.size() == 1);
  REQUIRE(causes.front().finding);
  return causes.front();
}

const std::vector<std::string> kOverlaps{"split-independence/no-overlap/siblings",
                                         "split-independence/no-overlap/generations",
                                         "split-independence/no-overlap/folds"};

}  // namespace

TEST_CASE("siblings and folds that overlap are one cause, with the least two draws that show it") {
  const Cause cause =
      studied_cause(*find_mutant("siblings-share-a-stream"), {kOverlaps[0], kOverlaps[1]}, torch());
  CHECK_THAT(cause.text, Contains("split(key, 2)[1] gives from element 0 what split(key, 2)[0] "
                                  "gives from element 400, and likewise with other keys"));
  CHECK(Json::parse(cause.minimal)["shape"] == Json{4});
  CHECK(Json::parse(cause.finding->earlier)["shape"] == Json{404});

  const Mutant shifting{.alter = [](Profile& profile) {
    profile.fold_in = [](const Profile&, const KeyWords& key, u64 value) {
      const KeyWords first = torch().fold_in(torch(), key, 0);
      return KeyWords{first[0], first[1] + 16 * value};
    };
  }};
  CHECK_THAT(studied_cause(shifting, kOverlaps, torch()).text,
             Contains("from element 64") && Contains("fold_in gives these same keys"));
}

TEST_CASE("folds that commute are told so") {
  const Mutant commuting = deriving([](const Sound& right, KeyWords key, u64 value) {
    const KeyWords hash = right({0, 0}, value);
    return KeyWords{low_word(key[0] + hash[0]), low_word(key[1] + hash[1])};
  });
  CHECK_THAT(studied_cause(commuting, {"fold-in/order/*"}).text,
             Contains("fold_in(fold_in(key, 1), 0) is equal to fold_in(fold_in(key, 0), 1)") &&
                 Contains("the order of two steps makes no difference"));
}

TEST_CASE("a chain is cut to one turn of its cycle") {
  const Mutant counting = deriving([](const Sound&, KeyWords key, u64) {
    return KeyWords{key[0] - key[0] % 16 + (key[0] + 1) % 16, key[1]};
  });
  const Cause cause = studied_cause(counting, {"split-independence/deep-chains/fold_in/same-*"});
  CHECK_THAT(cause.text, Contains("key after 16 steps of fold_in(k, 1) is equal to key") &&
                             Contains("a cycle of 16 keys"));
  CHECK(cause.conditions.empty());
}

TEST_CASE("the steps that a chain needs before it sticks are counted") {
  // The top bit makes the first word 32 bits wide whatever the seed.
  const Mutant halving = deriving([](const Sound&, KeyWords key, u64) {
    return KeyWords{key[0] / 2 + (u64{1} << 31), key[1]};
  });
  const Cause cause = studied_cause(halving, {"split-independence/deep-chains/fold_in/same-*"});
  CHECK(cause.conditions == std::vector<std::string>{"32 steps before the two part"});
}

TEST_CASE("two children with one stream, and a cycle of first children, are two causes") {
  const Mutant both = deriving([](const Sound& right, KeyWords key, u64 value) {
    return value == 0 ? KeyWords{key[0] - key[0] % 16 + (key[0] + 1) % 16, key[1]}
                      : right(key, value == 5 ? 4 : value);
  });
  ModelBackend backend(stand_in(), &both);
  const auto causes = causes_under_laws(backend, {kOverlaps[0], kOverlaps[2], "fold-in/distinct-*",
                                                  "split-independence/deep-chains/split/*"});
  REQUIRE(causes.size() == 2);
  CHECK_THAT(causes[0].text + causes[1].text,
             Contains("such as these") && Contains("a cycle of 16"));
}

TEST_CASE("no condition is claimed where an experiment was not answered") {
  Mutant late = deriving([](const Sound& right, KeyWords key, u64 value) {
    return right(key, value == 5 ? 4 : value);
  });
  late.behave = [](const Model& model, const Request& request) {
    const bool fails = request.call.op == Op::split && request.call.num == 6;
    return fails ? Reply{.status = Status::error} : model.answer(request);
  };
  CHECK_THAT(studied_cause(late, {kOverlaps[0]}).text, !Contains("and not"));
}

TEST_CASE("a fault of few keys is not claimed for all") {
  const Mutant seldom = deriving([](const Sound& right, KeyWords key, u64 value) {
    return key[1] % 8 == 0 && value == 1 ? key : right(key, value);
  });
  const Cause cause = studied_cause(seldom, {"split-independence/deep-chains/fold_in/same-*"});
  CHECK_THAT(cause.text, Contains("fold_in(key, 1) is equal to key") && !Contains("likewise") &&
                             Contains("of 96 other keys do the same"));
}

TEST_CASE("a sampler that is the same for any two keys is not put down to split") {
  const Mutant keyless = drawing([](const Array&, u64 index) { return hashed(0, index); });
  const Cause cause = studied_cause(keyless, {kOverlaps[0], kOverlaps[1]});
  CHECK_THAT(cause.text, Contains("key and other_key are different keys") && !Contains("split"));
  CHECK(cause.conditions == std::vector<std::string>{"the operation uniform-f32"});
}

TEST_CASE("a state that becomes the next seed is shown in one draw of one value") {
  CHECK_THAT(
      studied_cause(*find_mutant("next-state-is-next-seed"), {"next-key/neighbouring-*"}).text,
      Contains("key(1) is equal to uniform-f32(key(0), 1).next_key"));
}

TEST_CASE("the samplers that leave the state are listed, and their draws are not cut short") {
  const Cause cause =
      studied_cause(*find_mutant("bernoulli-leaves-the-state"), {"next-key/other-samplers/*"});
  CHECK_THAT(cause.text, Contains("(key, 1031).next_key is equal to key"));
  CHECK(cause.conditions == std::vector<std::string>{"the operation bernoulli"});
}

TEST_CASE("a state that moves on too little is shrunk, however few values come again") {
  const auto cause_with = [](u64 (*blocks_for)(u64 values), const std::string& detail) {
    const Mutant lagging{
        .behave =
            [=](const Model& model, const Request& request) {
              Reply reply = model.answer(request);
              if (!draws(request.call.op) || reply.status != Status::ok) return reply;
              reply.next_key = request.call.key;
              reply.next_key->set(1, request.call.key[1] + blocks_for(reply.data.size()));
              return reply;
            },
        .advertise = [](Description& description) { description.traits.insert(Trait::next_key); }};
    return studied_cause(lagging, {"next-key/successive-draws/uniform-f32/" + detail}, torch());
  };
  CHECK(cause_with([](u64 values) { return values / 4; }, "short-draws").finding->elements < 9);
  CHECK_THAT(cause_with([](u64) { return u64{2}; }, "moves-on").text,
             Contains("only with 9 elements or more"));
  CHECK_THAT(
      cause_with([](u64 values) { return values < 16 ? u64{4} : 1; }, "moves-on").text,
      Contains("moves the state on too little: element 0 of the next draw is its element 4"));
}

TEST_CASE("a draw that repeats itself is not put down to its state") {
  const Mutant periodic =
      drawing([](const Array& key, u64 index) { return hashed(key[1], index % 512); });
  const Cause cause = studied_cause(periodic, {"next-key/successive-draws/uniform-f32/moves-on"});
  CHECK(cause.id == kStreamRepeats);
}

TEST_CASE("the values of siblings that go together are described, with the elements that do") {
  const auto siblings_of = [](const Sound& right, KeyWords key, u64 value) {
    return KeyWords{right(key, 0)[0], value};
  };
  const auto cause_with =
      [&](const std::function<std::optional<double>(const Array&, u64)>& value) {
        Mutant mutant = drawing(value);
        mutant.alter = deriving(siblings_of).alter;
        return studied_cause(mutant, {"split-independence/sibling-statistics/gap-*"});
      };
  const Cause stepping = cause_with([](const Array& key, u64 index) {
    const double value = hashed(key[0], 0) + 0.3819 * static_cast<double>(key[1]);
    return index == 2 ? std::optional(value - std::floor(value)) : std::nullopt;
  });
  CHECK_THAT(stepping.text, Contains("about 0.38 of the distribution above the first") &&
                                Contains("element 2 of each draw") &&
                                Contains("does not show in bits-u32"));

  const Cause mirroring = cause_with([](const Array& key, u64 index) {
    const double value = hashed(key[0] ^ (key[1] & ~u64{2}), index);
    return key[1] & 2 ? 1 - value : value;
  });
  CHECK_THAT(mirroring.text,
             Contains("at a distance of 2:") && Contains("mirrors it in every pair"));
  CHECK(mirroring.conditions.empty());
  CHECK_THAT(mirroring.finding->outcome, Contains("element by element"));
}

TEST_CASE("a child that is its parent's stream, far on, is caught") {
  const Mutant far_on{.alter = [](Profile& profile) {
    profile.fold_in = [](const Profile&, const KeyWords& key, u64 value) {
      return value == 0 ? KeyWords{key[0], key[1] + 5000} : torch().fold_in(torch(), key, value);
    };
  }};
  for (const char* detail : {"long-generations", "long-folds-of-folds"})
    CHECK_THAT(
        studied_cause(far_on, {std::string("split-independence/no-overlap/") + detail}, torch())
            .text,
        Contains("what key gives from element 20,000"));
}

TEST_CASE("siblings whose streams are another step apart in each pair are caught") {
  Mutant shifted = drawing([](const Array& key, u64 index) {
    const double value = hashed(key[0], index) + hashed(key[1], 0);
    // The key of a seed starts with 0.
    return key[0] == 0 ? std::nullopt : std::optional(value - std::floor(value));
  });
  shifted.alter = deriving([](const Sound& right, KeyWords key, u64 value) {
                    return KeyWords{right(key, 0)[0], right(key, value)[1]};
                  }).alter;
  CHECK_THAT(studied_cause(shifted, {"split-independence/sibling-statistics/along-streams"}).text,
             Contains("two siblings 1 apart") && Contains("modulo 1, in every pair"));
}

TEST_CASE("a child whose stream is a step from its parent's is caught") {
  Mutant shifted = drawing([](const Array& key, u64 index) {
    const double value = hashed(key[1], index) + hashed(key[0], 0);
    return value - std::floor(value);
  });
  shifted.alter = deriving([](const Sound& right, KeyWords key, u64 value) {
                    return KeyWords{right(key, value)[0], key[1]};
                  }).alter;
  CHECK_THAT(
      studied_cause(shifted, {"split-independence/generation-statistics/along-streams"}).text,
      Contains("split(key, 2)[0] depend on those of key"));
}

TEST_CASE("a case still fails where a transcript lacks the calls that would say more") {
  const Mutant unrecorded{.behave = [](const Model& model, const Request& request) {
    if (request.call.op == Op::fold_in) throw NotRecorded();
    return model.answer(request);
  }};
  ModelBackend backend(torch(), &unrecorded);
  const std::vector<Case> cases{
      {"fold-in/order/further", find_rule("fold-in/order"), {}, [](Probe& probe) {
         probe.look_further([&] { probe.get(fold_in_call(probe.keys(), 1)); });
         probe.require(false, "as the case saw it");
       }}};
  const RunResult run = run_cases(backend, torch(), cases, {.experiments = false});
  REQUIRE(run.cases.front().outcome == Outcome::fail);
  CHECK(run.cases.front().failure->message == "as the case saw it");
}

TEST_CASE("draws that go together for any two keys are not put down to siblings") {
  const Mutant lanes = drawing([](const Array& key, u64 index) {
    return hashed(key[0] << 32 | key[1], index) / 2 + (index % 2 == 0 ? 0 : 0.5);
  });
  CHECK_THAT(studied_cause(lanes, {"split-independence/*-statistics/*"}).text,
             !Contains("sibling") && !Contains("split"));
}

TEST_CASE("first values that are wrong for small seeds alone are told so") {
  const Mutant slow_start = drawing([](const Array& key, u64 index) {
    return index == 0 && key[1] < 4096 ? std::optional(hashed(key[1], 0) / 4) : std::nullopt;
  });
  CHECK_THAT(studied_cause(slow_start, {"seeds/statistics/*"}).text,
             Contains("do not have their distribution") && Contains("element 0 of each draw") &&
                 Contains("seeds such as those from 0"));
}

TEST_CASE("a key that is shared along an axis is shrunk with no oracle") {
  const Cause cause = studied_cause(*find_mutant("earlier-ones-run-on"),
                                    {"batching/earlier-ones/uniform-f32/*"}, torch());
  CHECK_THAT(cause.text, Contains("a key that is shared along an axis"));
  CHECK(cause.finding->elements <= 4);
}

TEST_CASE("a batch of 8 axes must be accepted, and one of 9 need not") {
  const Mutant flat{.behave = [](const Model& model, const Request& request) {
    return request.call.key.shape.size() > 8 ? Reply{.status = Status::invalid}
                                             : model.answer(request);
  }};
  ModelBackend backend(stand_in(), &flat);
  const Profile laws = profile_for(kLawsProfile, backend.describe());
  const auto outcome = [&](size_t axes) {
    const std::vector<Case> cases{
        {"batching/derivation/axes", find_rule("batching/derivation"), {}, [=](Probe& probe) {
           probe.get(fold_in_call(probe.keys(Shape(axes, 1)), 1));
         }}};
    return run_cases(backend, laws, cases, {.experiments = false}).cases.front().outcome;
  };
  CHECK(outcome(8) == Outcome::fail);
  CHECK(outcome(9) == Outcome::skipped);
}

}  // namespace conform
