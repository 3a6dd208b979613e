#include "conformance/compare/census.hpp"

#include <random>

#include "catch.hpp"
#include "conformance/compare/dependence.hpp"

namespace conform {
namespace {

constexpr double kSmallChance = 1e-13;

template <class Make>
Array array_of(DType dtype, u64 size, Make make) {
  std::mt19937_64 engine(size);
  Array array(dtype, {size});
  for (u64 i = 0; i < size; ++i) {
    const auto value = make(engine);
    array.set(i, is_float(dtype) ? float_bits(dtype, static_cast<double>(value))
                                 : static_cast<u64>(static_cast<std::int64_t>(value)));
  }
  return array;
}

Census census_of(const Call& call, const Array& draw, UnitInterval ends = UnitInterval::with_zero) {
  Census census(call, ends, Census::Focus::whole);
  census.add(draw);
  return census;
}

}  // namespace

TEST_CASE(
    "a count is implausible from about 7.8 standard deviations, and its allowance is honoured") {
  // The standard deviation of a million fair coins is 500.
  CHECK_FALSE(implausible({{"heads", 503'800, 1'000'000, 0.5}}, kSmallChance));
  CHECK(implausible({{"heads", 504'000, 1'000'000, 0.5}}, kSmallChance));
  CHECK(implausible({{"heads", 496'000, 1'000'000, 0.5}}, kSmallChance));
  CHECK_FALSE(implausible({{"heads", 504'000, 1'000'000, 0.5, 0.499, 0.501}}, kSmallChance));
  CHECK(implausible({{"an event with no chance", 1, 100, 0}}, kSmallChance));
}

TEST_CASE("a grid numbers each dtype's values in order") {
  CHECK(Grid(DType::f16).number(Grid(DType::f16).last()) == 65504);
  CHECK(Grid(DType::u64).text(Grid(DType::u64).last()) == "18446744073709551615");
  CHECK(Grid(DType::i8).text(Grid(DType::i8).first()) == "-128");
  const Grid bf16(DType::bf16);
  CHECK(bf16.number(bf16.at_most(-1.001L)) == -1.0078125);
  CHECK(bf16.number(bf16.at_least(-1.001L)) == -1);
  for (const DType dtype :
       {DType::f16, DType::f64, DType::i16, DType::i64, DType::u8, DType::u64}) {
    const double value = is_float(dtype) || is_signed(dtype) ? -3 : 200;
    Grid::for_each_stretch(array_of(dtype, 1, [=](auto&) { return value; }), [&](u64, auto places) {
      CHECK(Grid(dtype).number(places[0]) == value);
    });
  }
}

TEST_CASE("a value that never comes is named, with the count that was due") {
  Call call = sampler_call({Op::randint, DType::i32}, {}, {});
  call.int_low = -3;
  call.int_high = 3;
  const Array draw = array_of(DType::i32, 60'000, std::uniform_real_distribution(-3.0, 3.0));
  CHECK(implausible(census_of(call, draw).counts(), kSmallChance) ==
        "-3 came 0 times in 60,000; 10,000 were expected");
  CHECK_FALSE(implausible(
      census_of(call, array_of(DType::i32, 60'000, std::uniform_int_distribution(-3, 2))).counts(),
      kSmallChance));
}

TEST_CASE("the ends of the unit interval are as hello says") {
  const Call call = sampler_call({Op::uniform, DType::f32}, {}, {});
  for (const auto& [ends, text] : names_of(UnitInterval{})) {
    INFO(text);
    for (const double end : {0, 1}) {
      const bool is_open =
          std::string_view(text).find(end == 0 ? '(' : ')') != std::string_view::npos;
      CHECK(census_of(call, array_of(DType::f32, 1, [=](auto&) { return end; }), ends)
                .stray()
                .has_value() == is_open);
    }
  }
}

TEST_CASE("a normal may be as far out as the least float takes it, and no further") {
  const Call call = sampler_call({Op::normal, DType::f32}, {}, {});
  const auto is_stray = [&](double value) {
    return census_of(call, array_of(DType::f32, 1, [=](auto&) { return value; }))
        .stray()
        .has_value();
  };
  CHECK_FALSE(is_stray(std::sqrt(-2 * std::log(0x1p-149))));
  for (const double value : {15.0, -32.58, HUGE_VAL, std::nan("")}) CHECK(is_stray(value));
}

TEST_CASE("tails that end with a 16-bit grid are reported, and in an f32 they fail") {
  const auto cut = [](auto& engine) {
    return std::clamp(std::normal_distribution()(engine), -3.5, 3.5);
  };
  const Census half =
      census_of(sampler_call({Op::normal, DType::f16}, {}, {}), array_of(DType::f16, 1 << 19, cut));
  CHECK_FALSE(implausible(half.counts(), kSmallChance));
  CHECK(half.limits().starts_with("the values end at -3.5 and 3.5"));
  const Census single =
      census_of(sampler_call({Op::normal, DType::f32}, {}, {}), array_of(DType::f32, 1 << 19, cut));
  CHECK(implausible(single.counts(), kSmallChance));
}

TEST_CASE("a lone value that the least float explains is reported, and does not fail") {
  const Call call = sampler_call({Op::normal, DType::f32}, {}, {});
  Array draw = array_of(DType::f32, 1 << 19, std::normal_distribution());
  CHECK(census_of(call, draw).limits().empty());
  draw.set(7, float_bits(DType::f32, 13.2));
  CHECK_FALSE(implausible(census_of(call, draw).counts(), kSmallChance));
  CHECK(census_of(call, draw).limits().starts_with("13.2 came"));
}

TEST_CASE("bits are judged in pairs apart from how fair each is") {
  const auto depend = [](u64 (*make)(u64 fresh, u64 before)) {
    std::mt19937_64 engine(1);
    std::vector<u64> words{engine()};
    while (words.size() < 30'000) words.push_back(make(engine(), words.back()));
    std::vector<Count> counts;
    append_bit_pairs(words, 20, 1, counts);
    return implausible(counts, kSmallChance).has_value();
  };
  CHECK_FALSE(depend([](u64 fresh, u64) { return fresh & fresh >> 32; }));
  CHECK(depend([](u64 fresh, u64 before) { return fresh << 1 | (before >> 13 & 1); }));
}

TEST_CASE("pairs are judged apart from how single values are distributed") {
  const auto depend = [](u8 (*second)(u8 first, u8 fresh)) {
    std::mt19937 engine(1);
    Pairs pairs;
    for (int i = 0; i < 30'000; ++i) {
      const auto first = static_cast<u8>(engine() % 150);
      pairs.add(first, second(first, static_cast<u8>(engine())));
    }
    std::vector<Count> counts;
    pairs.append_counts("pairs", counts);
    return implausible(counts, kSmallChance).has_value();
  };
  CHECK_FALSE(depend([](u8, u8 fresh) -> u8 { return fresh / 3; }));
  CHECK(depend([](u8 first, u8 fresh) -> u8 { return fresh < 16 ? first : fresh; }));
  CHECK(depend([](u8 first, u8) -> u8 { return 255 - first; }));
}

TEST_CASE("a repeated stretch is found at any shift, among millions of values") {
  std::vector draws{array_of(DType::u32, 2'000'000, std::uniform_int_distribution<u32>()),
                    array_of(DType::u32, 1'000'000, std::uniform_int_distribution<u32>())};
  CHECK_FALSE(repeated_run(draws, 3));
  for (u64 i = 0; i < 1000; ++i) draws[1].set(777 + i, draws[0][1'234'567 + i]);
  const auto found = repeated_run(draws, 3);
  REQUIRE(found);
  CHECK(found->second.draw == 1);
  CHECK(found->first.index - found->second.index == 1'234'567 - 777);
}

}  // namespace conform
