#include "conformance/diagnosis/wrong_elements.hpp"

#include <fmt/format.h>

#include "conformance/compare/screen/screen.hpp"
#include "vectors/encoding/hex.hpp"
#include "vectors/inputs/parameters.hpp"

namespace conform {
namespace {

constexpr u64 kFirstGlance = 128;
constexpr u64 kMostGraded = u64{1} << 16;
// A look that garbage would have this seldom is taken at its word.
constexpr double kByChance = 1e-4;

// How far apart two unrelated values of the call tend to be.
double spread_of(const Call& call) {
  if (call.op == Op::uniform) return std::abs(call.high - call.low);
  return call.op == Op::normal ? std::abs(call.std) : 1;
}

// A few steps of the dtype, or of f32, at the largest number that went into the value, or a small
// share of the spread.
double rounding_room(const Answered& answered, double right) {
  const Call& call = answered.call;
  const double largest =
      std::max({std::abs(right), std::abs(call.mean),
                call.op == Op::uniform ? std::max(std::abs(call.low), std::abs(call.high)) : 0});
  return std::max(spread_of(call) * 0x1p-10,
                  4 * std::max(largest, exp2i(min_exponent(call.dtype))) *
                      exp2i(1 - std::min(precision(call.dtype), precision(DType::f32))));
}

// That garbage is some given value.
double chance_of_a_value(const Answered& answered) {
  const Call& call = answered.call;
  // A key that is made from a seed can be 0 by any fault.
  if (call.op == Op::bernoulli || call.op == Op::key) return 1;
  if (call.op == Op::randint)
    return 1 / static_cast<double>(std::max<Int>(call.int_high - call.int_low - 1, 1));
  return exp2i(-std::min(width(answered.dtype()), 16) / 2);
}

}  // namespace

double Answered::number(u64 bits) const {
  return is_float(dtype()) ? float_value(dtype(), bits)
                           : static_cast<double>(integer_value(dtype(), bits));
}

bool accepts(const Expectation& expected, u64 index, u64 bits) {
  const DType dtype = expected.first.dtype;
  const u64 first = expected.first[index];
  const u64 second = expected.kind == Expectation::Kind::exact ? first : expected.second[index];
  if (bits == first || bits == second) return true;
  if (!is_float(dtype)) return false;
  const Int rank = float_rank(dtype, bits);
  if (expected.kind == Expectation::Kind::interval)
    return float_rank(dtype, first) <= rank && rank <= float_rank(dtype, second);
  return expected.zeros_equal &&
         (rank == float_rank(dtype, first) || rank == float_rank(dtype, second));
}

std::vector<WrongElement> wrong_elements(const Answered& answered,
                                         const JudgedOutput::Piece& piece) {
  const Expectation expected =
      expect(answered.profile, answered.call, piece.range, {answered.normal});
  std::vector<WrongElement> all;
  for (u64 i = 0; i < piece.range.count; ++i) {
    const u64 actual = answered.output.data()[piece.offset + i];
    if (accepts(expected, i, actual)) continue;
    u64 right = expected.first[i];
    if (expected.kind == Expectation::Kind::interval) {
      const double low = answered.number(right);
      right = float_bits(answered.dtype(), low + (answered.number(expected.second[i]) - low) / 2);
    }
    all.push_back({piece.range.first + i, actual, right});
  }
  return all;
}

bool is_out_of_range(const Answered& answered, u64 bits) {
  const Call& call = answered.call;
  if (call.op == Op::randint) {
    const Int value = integer_value(call.dtype, bits);
    return has_meaning(call) && (value < call.int_low || value >= call.int_high);
  }
  if (call.op == Op::bernoulli) return bits > 1;
  if (!is_float(answered.dtype())) return false;
  const double value = answered.number(bits);
  if (call.op != Op::uniform || !std::isfinite(value)) return !std::isfinite(value);
  const double room = rounding_room(answered, value);
  return value < std::min(call.low, call.high) - room ||
         value > std::max(call.low, call.high) + room;
}

bool is_close(const Answered& answered, const WrongElement& element) {
  const double right = answered.number(element.right);
  return is_float(answered.dtype()) &&
         std::abs(answered.number(element.actual) - right) <= rounding_room(answered, right);
}

Grade grade(const Answered& answered, const Difference& difference) {
  const DType dtype = answered.dtype();
  const u64 fill = low_bits(kFillWord, width(dtype));
  Grade found{.is_constant = true};
  std::optional<u64> first;
  u64 wrong = 0;
  bool all_close = true;
  bool out_of_range = false;
  double chance_of_closeness = 1;
  const auto see = [&](const JudgedOutput::Piece& piece) {
    for (const WrongElement& element : wrong_elements(answered, piece)) {
      ++wrong;
      if (!first) first = element.actual;
      found.is_constant &= element.actual == first;
      all_close &= is_close(answered, element);
      out_of_range |= is_out_of_range(answered, element.actual);
      if (!is_float(dtype)) continue;
      const double right = answered.number(element.right);
      const double spread = std::max(spread_of(answered.call), rounding_room(answered, right));
      chance_of_closeness *= std::min(1.0, 2 * rounding_room(answered, right) / spread);
      const double error =
          std::fmin(std::abs(answered.number(element.actual) - right) / spread, 1e30);
      if (error <= found.error) continue;
      found.error = error;
      found.worst =
          fmt::format("element {} is {} where {} is due", element.position,
                      value_text(dtype, element.actual), value_text(dtype, element.right));
    }
  };
  see(answered.output.from(difference.index, kFirstGlance).pieces().front());
  // Small errors can hide a large one further on.
  for (const JudgedOutput::Piece& piece : answered.output.pieces()) {
    if (!all_close || wrong >= difference.wrong ||
        piece.range.first > difference.index + kMostGraded)
      break;
    const u64 start = std::max(piece.range.first, difference.index + kFirstGlance);
    if (start < piece.range.end())
      see({{start, piece.range.end() - start}, piece.offset + start - piece.range.first});
  }

  found.is_fast = answered.call.op == Op::normal && all_close &&
                  agreement(answered.output, screened_oracle(answered.profile, answered.call,
                                                             answered.output, NormalClass::fast))
                      .holds();
  const bool is_telling = std::pow(chance_of_a_value(answered), wrong) <= 0x1p-8;
  if (!first) {
    found.look = Look::close;  // Each is right for one of the two forms.
  } else if (found.is_constant && first == fill && (is_telling || out_of_range)) {
    found.look = Look::unwritten;
  } else if (found.is_constant && answered.number(*first) == 0 && (is_telling || out_of_range)) {
    found.look = Look::zero;
  } else if (out_of_range) {
    found.look = Look::out_of_range;
  } else if (!all_close) {
    const bool is_ambiguous = found.is_constant && (first == fill || first == 0);
    found.look = is_ambiguous ? Look::unclear : Look::far;
  } else {
    found.look = chance_of_closeness <= kByChance ? Look::close : Look::unclear;
  }
  return found;
}

}  // namespace conform
