// The screens against the scalar oracle, in each width of vector that this machine has.
#include "conformance/compare/screen/screen.hpp"

#include "catch.hpp"
#include "conform/oracle/operation.hpp"
#include "conformance/compare/screen/bounded.hpp"
#include "conformance/compare/screen/elementary.hpp"
#include "conformance/compare/screen/exact.hpp"
#include "conformance/compare/vectorised.hpp"
#include "vectors/inputs/dice.hpp"
#include "vectors/inputs/parameters.hpp"

namespace conform {
namespace {

void in_each_width(const std::function<void()>& check) {
  for (const Vectors vectors : {Vectors::baseline, Vectors::avx2, Vectors::avx512}) {
    if (vectors > widest_vectors()) continue;
    vectors_in_use() = vectors;
    INFO("vectors " << static_cast<int>(vectors));
    check();
  }
}

// Every hard setting on one key; and the defaults on rare keys, across a carry of the counter, and
// on rows of several lengths.
std::vector<Call> calls_to_screen(const Profile& profile, Feature feature) {
  Dice dice(profile.name + name(feature), 0);
  if (feature.op == Op::split) {
    return {split_call(dice.keys(profile), 1200), split_call(dice.keys(profile, {7, 5}), 3),
            split_call(dice.keys(profile, {3}), 500)};
  }
  if (feature.op == Op::fold_in)
    return {fold_in_call(dice.keys(profile, {1200}), profile.fold_values.max)};
  if (gives_keys(feature.op)) return {};
  std::vector<Call> calls{sampler_call(feature, dice.keys(profile), {kPieceSize + 3})};
  if (const auto& settings = operation(feature.op).hard_settings) {
    for (const Setting& setting : settings(feature.dtype))
      calls.push_back(with_setting(sampler_call(feature, dice.keys(profile), {301}), setting));
  }
  for (const RareKey& rare : profile.rare_keys)
    calls.push_back(sampler_call(feature, profile.key_array(rare.key), {40}));
  if (profile.family == "torch") {
    for (const u64 counter : {u64{UINT32_MAX} - 9, UINT64_MAX - 9})
      calls.push_back(sampler_call(feature, profile.key_array({7, counter}), {200}));
  }
  for (const u64 length : {3, 37}) {
    const Shape batch = profile.batching == Batching::vmap ? Shape{5} : Shape{5, 1};
    calls.push_back(sampler_call(feature, dice.keys(profile, batch), {5, length}));
  }
  std::erase_if(
      calls, [&](const Call& call) { return refusal(profile, call) || !profile.in_scope(call); });
  return calls;
}

template <class Screen>
void for_each_served(const std::function<void(const Profile&, const Call&)>& check) {
  for (const Profile& profile : oracle_profiles()) {
    for (const Feature feature : profile.features) {
      for (const Call& call : calls_to_screen(profile, feature)) {
        INFO(profile.name << ": " << call_text(call));
        if (Screen::serves(profile, call)) check(profile, call);
      }
    }
  }
}

// From the start, and from within a block.
std::vector<Range> ranges_of(const Profile& profile, const Call& call) {
  const u64 count = std::min(whole_output(profile, call).count - 3, kPieceSize);
  return {{0, count}, {3, count}};
}

Array stepped(Array floats, int steps) {
  for (u64 i = 0; i < floats.size(); ++i) floats.set(i, float_step(floats.dtype, floats[i], steps));
  return floats;
}

bool screened_accepts(const Profile& profile, const Call& call, const Array& output) {
  const JudgedOutput sample(output);
  return agreement(sample, screened_oracle(profile, call, sample, NormalClass::strict)).holds();
}

}  // namespace

TEST_CASE("the exact screen expects what the oracle does") {
  for_each_served<ExactScreen>([](const Profile& profile, const Call& call) {
    for (const Range range : ranges_of(profile, call)) {
      const Expectation due = expect(profile, call, range);
      in_each_width([&] {
        const Expectation quick = ExactScreen(profile, call).expect(range);
        REQUIRE((quick.kind == due.kind && quick.zeros_equal == due.zeros_equal &&
                 quick.first == due.first && quick.second == due.second));
      });
    }
  });
}

TEST_CASE("the exact screen carries into the high word of a JAX counter") {
  for (const char* name : {"jax-threefry2x32", "jax-philox4x32"}) {
    const Profile& profile = *find_oracle_profile(name);
    const Call call = sampler_call({Op::bits, DType::u32}, profile.key_array({1, 2}), {1ULL << 33});
    const Range range{(1ULL << 32) - 50, 100};
    CHECK(ExactScreen(profile, call).expect(range).first == evaluate(profile, call, range));
  }
}

// What it vouches for is an interval. That holds the oracle's own value, and neither neighbour of
// the oracle's interval, so it lies within that.
TEST_CASE("the bounded screen doubts the first value past each end of the oracle's interval") {
  for_each_served<BoundedScreen>([](const Profile& profile, const Call& call) {
    const Range whole = whole_output(profile, call);
    const Array right = evaluate(profile, call, whole);
    Array no_numbers = right;
    for (u64 i = 0; i < whole.count; ++i)
      no_numbers.set(i,
                     float_bits(call.dtype, std::array{NAN, -NAN, HUGE_VALF, -HUGE_VALF}[i % 4]));
    for (const NormalClass normal : {NormalClass::strict, NormalClass::fast}) {
      const Expectation due = expect(profile, call, whole, {normal});
      const std::array wrong{stepped(due.first, -1), stepped(due.second, 1), no_numbers};
      const BoundedScreen screen(profile, call, normal);
      in_each_width([&] {
        for (const Range range : ranges_of(profile, call)) {
          REQUIRE(screen.doubts(range, right).size() <= range.count / 100);
          for (const Array& output : wrong)
            REQUIRE(screen.doubts(range, output).size() == range.count);
        }
      });
    }
  });
}

TEST_CASE("the screen's series keep to their stated errors") {
  Dice dice("series", 0);
  long double logs = 0, directions = 0, brief = 0;
  for (int turn = 0; turn < 200'000; ++turn) {
    const double unit = static_cast<double>((dice.next() >> 11) + 1) * 0x1p-53;
    const double small = unit * exp2i(-static_cast<int>(dice.below(65)));
    const double x = std::array{unit, small, 1 - small / 2}[turn % 3];
    const long double log = -std::log(1.0L * x);
    if (x < 1) {
      logs = std::max(logs, std::abs(minus_log<Series::full>(x) / log - 1));
      brief = std::max(brief, std::abs(minus_log<Series::brief>(x) / log - 1));
    }
    const auto off = [&](Direction found) {
      return std::max(std::abs(found.cosine - std::cos(1.0L * (7 * unit))),
                      std::abs(found.sine - std::sin(1.0L * (7 * unit))));
    };
    directions = std::max(directions, off(direction_of<Series::full>(7 * unit)));
    brief = std::max(brief, off(direction_of<Series::brief>(7 * unit)));
  }
  CHECK(logs < 2.5 * 0x1p-53);
  CHECK(directions < 1.75 * 0x1p-53);
  CHECK(brief < 0x1p-36);
}

TEST_CASE("behind a screen, the oracle's ends pass and one wrong value anywhere fails") {
  for (const char* name : {"torch-philox4x32", "jax-threefry2x32"}) {
    const Profile& profile = *find_oracle_profile(name);
    for (const Feature feature : profile.features) {
      if (gives_keys(feature.op)) continue;
      const Call call = sampler_call(feature, profile.key_array({3, 4}), {2 * kPieceSize + 5});
      const Expectation due = expect(profile, call, whole_output(profile, call));
      const bool is_bounded = due.kind == Expectation::Kind::interval;
      INFO(name << ": " << call_text(call));
      CHECK(screened_accepts(profile, call, due.first));
      for (const u64 position : {u64{0}, kPieceSize, 2 * kPieceSize - 1, 2 * kPieceSize + 4}) {
        Array output = evaluate(profile, call);
        output.set(position, is_bounded ? due.second[position] : output[position]);
        CHECK(screened_accepts(profile, call, output));
        output.set(position,
                   is_bounded ? float_step(call.dtype, output[position], 1) : output[position] ^ 1);
        CHECK_FALSE(screened_accepts(profile, call, output));
      }
    }
  }
}

TEST_CASE("behind a screen, wrong values are counted as the oracle counts them") {
  const Profile& profile = *find_oracle_profile("torch-philox4x32");
  for (const Feature feature : {Feature{Op::bits, DType::i16}, {Op::normal, DType::f32}}) {
    const Call call = sampler_call(feature, profile.key_array({3, 4}), {4 * kPieceSize});
    Array output = evaluate(profile, call);
    for (const u64 position : {2100, 4200, 4201, 8191}) output.set(position, ~output[position]);
    const JudgedOutput sample(output);
    const Difference found =
        mismatch(sample, screened_oracle(profile, call, sample, NormalClass::strict), output.size())
            .difference;
    CHECK(found.index == 2100);
    CHECK(found.wrong == 4);
    CHECK(found.map ==
          std::string(16, '0') + "1" + std::string(15, '0') + "1" + std::string(30, '0') + "1");
  }
}

TEST_CASE("an output that is far off from its start is counted as the oracle counts it") {
  for (const char* name : {"torch-philox4x32", "jax-threefry2x32"}) {
    const Profile& profile = *find_oracle_profile(name);
    for (const DType dtype : kFloats) {
      Call call = sampler_call({Op::normal, dtype}, profile.key_array({3, 4}), {3 * kPieceSize});
      if (profile.family == "torch") std::tie(call.mean, call.std) = std::pair(0.3, 1.7);
      const Expectation due = expect(profile, call, whole_output(profile, call));
      Array output = evaluate(profile, with_key(call, profile.key_array({5, 6}), call.shape));
      for (u64 i = 0; i < output.size(); i += 100) {
        output.set(i, due.first[i]);
        output.set(i + 1, float_step(dtype, due.second[i + 1], 1));
      }
      const JudgedOutput sample(output);
      const Mismatch exact = mismatch(sample, slices_of(due), output.size());
      const Mismatch quick = mismatch(
          sample, screened_oracle(profile, call, sample, NormalClass::strict), output.size());
      INFO(name << ": " << call_text(call));
      u64 wrong = 0;
      for (u64 i = 0; i < output.size(); ++i) {
        const auto rank = [&](const Array& array) { return float_rank(dtype, array[i]); };
        wrong += rank(output) < rank(due.first) || rank(due.second) < rank(output) ? 1 : 0;
      }
      CHECK(exact.difference.wrong == wrong);
      CHECK(quick.difference.wrong == wrong);
      CHECK(quick.difference.expected == exact.difference.expected);
      CHECK(quick.pattern.max_ulp == Approx(exact.pattern.max_ulp).epsilon(0.001));
    }
  }
}

TEST_CASE("screened normal errors are the oracle's") {
  for (const char* name : {"torch-philox4x32", "jax-threefry2x32", "curand-philox4x32"}) {
    const Profile& profile = *find_oracle_profile(name);
    const Call call = sampler_call({Op::normal, DType::f32}, profile.key_array({3, 4}), {9000});
    Array output = stepped(evaluate(profile, call), 2);
    for (const bool spoilt : {false, true}) {
      if (spoilt) output.set(5000, float_bits(DType::f32, NAN));
      const auto quick =
          screened_normal_errors(profile, call, JudgedOutput(output), NormalClass::strict);
      const auto due = normal_errors(profile, call, JudgedOutput(output), NormalClass::strict);
      CHECK(quick.worst == due.worst);
      CHECK(quick.where == due.where);
      for (size_t bin = 0; bin < due.histogram.size(); ++bin)
        CHECK(quick.histogram.at(bin) == Approx(due.histogram[bin]).margin(12));
      CHECK(quick.histogram.back() == (spoilt ? 1 : 0));
    }
  }
}

}  // namespace conform
