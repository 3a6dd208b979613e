#include "conformance/compare/screen/exact.hpp"

#include "conform/oracle/layout.hpp"
#include "conform/oracle/operation.hpp"
#include "conformance/compare/vectorised.hpp"

namespace conform {
namespace {

// Element i is make(i), which is an Element.
template <class Element, class Make>
Array array_of(DType dtype, u64 count, Make make) {
  Array array(dtype, {count});
  vectorised([=, bytes = array.bytes.data()] {
    for (u64 i = 0; i < count; ++i) {
      const auto element = static_cast<Element>(make(i));
      std::memcpy(bytes + i * sizeof element, &element, sizeof element);
    }
  });
  return array;
}

template <class Word>
Array low_bits_of(DType dtype, u64 count, const Word* words) {
  const auto word = [words](u64 i) { return words[i]; };
  if constexpr (sizeof(Word) == 4) {
    if (width(dtype) == 8) return array_of<u8>(dtype, count, word);
    if (width(dtype) == 16) return array_of<std::uint16_t>(dtype, count, word);
  }
  return array_of<Word>(dtype, count, word);
}

// A span of 0 stands for the whole type, and leaves the values as they are.
void reduce_modulo(std::span<u64> values, u64 span) {
  if (span == 0) return;
  for (u64& value : values) value %= span;
}

// A quotient below 2^31 is at least 2^-32 short of the next integer, so rounding cannot reach it.
void reduce_modulo(std::span<u32> values, u32 span) {
  if (span == 1) std::ranges::fill(values, 0);
  if (span <= 1) return;
  vectorised([=] {
    for (u32& value : values)
      value -= static_cast<std::int32_t>(static_cast<double>(value) / span) * span;
  });
}

template <class Word>
void add_to_each(std::span<Word> values, Word amount) {
  vectorised([=] {
    for (Word& value : values) value += amount;
  });
}

// INT-2
template <class Word>
void torch_integers(const QuickWords& words, Stream stream, const Call& call, std::span<Word> out) {
  words.raw(stream, width(call.dtype), out);
  const Int span = call.int_high - call.int_low;
  if (span == pow2(width(call.dtype))) return;
  reduce_modulo(out, static_cast<Word>(span));
  add_to_each(out, static_cast<Word>(call.int_low));
}

// JAX-10
template <class Word>
void jax_integers(const Profile& profile, const QuickWords& words, Stream stream, const Call& call,
                  std::span<Word> out) {
  constexpr int kBits = 8 * sizeof(Word);
  const Int low = std::clamp(call.int_low, min_value(call.dtype), max_value(call.dtype));
  const Int high = std::clamp(call.int_high, min_value(call.dtype), max_value(call.dtype) + 1);
  const Word span = high <= low ? 1 : static_cast<Word>(high - low);
  const Word root = span == 0 ? 0 : (Word{1} << kBits / 2) % span;
  const Word multiplier = span == 0 ? 0 : root * root % span;

  const auto draw = [&, parent = stream.key](u64 child, std::span<Word> values) {
    stream.key = profile.child(profile, parent, child, 2);
    words.raw(stream, kBits, values);
    reduce_modulo(values, span);
  };
  Tile<Word> upper;
  draw(0, std::span(upper).first(out.size()));
  draw(1, out);
  vectorised([=, from = upper.data()] {
    for (size_t i = 0; i < out.size(); ++i) out[i] += from[i] * multiplier;
  });
  reduce_modulo(out, span);
  add_to_each(out, static_cast<Word>(low));
}

}  // namespace

bool ExactScreen::serves(const Profile& profile, const Call& call) {
  if (call.op == Op::split || call.op == Op::fold_in) return QuickWords(profile).is_quick();
  return UnitSteps::serves(profile) && (call.op == Op::bits || call.op == Op::randint ||
                                        call.op == Op::uniform || call.op == Op::bernoulli);
}

ExactScreen::ExactScreen(const Profile& profile, const Call& call)
    : profile_(&profile), call_(&call), words_(profile) {
  if (call.op != Op::uniform || width(call.dtype) != 16) return;
  const int bits = UnitSteps(profile, call).bits();
  for (const Fusing fusing : {Fusing::unfused, Fusing::fused}) {
    std::vector<double> values(size_t{1} << bits);
    for (size_t step = 0; step < values.size(); ++step) values[step] = step * exp2i(-bits);
    profile.scale(call, fusing, values);
    for (const double value : values)
      scaled_[static_cast<size_t>(fusing)].push_back(float_bits(call.dtype, value));
  }
}

Expectation ExactScreen::expect(Range range) const {
  const bool is_wide = width(call_->dtype) == 64;
  switch (call_->op) {
    case Op::split:
    case Op::fold_in:
      return {.first = children(range)};
    case Op::bernoulli:
      return {.first = is_wide ? bernoullis<u64>(range) : bernoullis<u32>(range)};
    case Op::uniform:
      if (width(call_->dtype) == 16) return tabled_uniforms(range);
      return is_wide ? uniforms<double, u64>(range) : uniforms<float, u32>(range);
    default:
      return {.first = is_wide ? integers<u64>(range) : integers<u32>(range)};
  }
}

Array ExactScreen::children(Range range) const {
  const size_t word_bytes = byte_size(profile_->key_dtype);
  const u64 skipped = range.first % 2;
  std::array<u32, sizeof(Tile<u64>) / 4> words;
  const u64 parents = key_count(*call_);
  const auto siblings = static_cast<u64>(call_->num);
  for (u64 done = 0, count = (skipped + range.count + 1) / 2; done < count;) {
    const u64 index = range.first / 2 + done;
    // Folding a value in gives the child of that number.
    Range run{static_cast<u64>(call_->value), 1};
    u64 parent = index;
    if (call_->op == Op::split && (profile_->batching == Batching::vmap || parents == 1)) {
      run = {index % siblings, std::min(siblings - index % siblings, count - done)};
      parent = index / siblings;
    } else if (call_->op == Op::split) {
      run.first = index / parents;
      parent = index % parents;
    }
    words_.children(key_at(call_->key, parent), run.first, run.count,
                    &words[done * word_bytes / 2]);
    done += run.count;
  }
  Array array(profile_->key_dtype, {range.count});
  std::memcpy(array.bytes.data(), &words[skipped * word_bytes / 4], array.bytes.size());
  return array;
}

template <class Word>
Array ExactScreen::integers(Range range) const {
  const bool is_jax = profile_->family == "jax";
  Tile<Word> values;
  for_each_run(*profile_, *call_, range, [&](const Stream& stream, u64 offset, u64 count) {
    const std::span<Word> out = std::span(values).subspan(offset, count);
    if (call_->op == Op::bits) return words_.raw(stream, width(call_->dtype), out);
    if (is_jax) return jax_integers(*profile_, words_, stream, *call_, out);
    torch_integers(words_, stream, *call_, out);
  });
  return low_bits_of(call_->dtype, range.count, values.data());
}

// JAX-11
template <class Word>
Array ExactScreen::bernoullis(Range range) const {
  const UnitSteps units(*profile_, *call_);
  Tile<Word> steps;
  units.fill(range, steps.data());
  const double limit = round_to(call_->dtype, call_->p) * exp2i(units.bits());
  return array_of<u8>(DType::u8, range.count, [limit, step = steps.data()](u64 i) {
    return static_cast<std::make_signed_t<Word>>(step[i]) < limit;
  });
}

// UNI-2, UNI-3, JAX-7
template <class Float, class Word>
Expectation ExactScreen::uniforms(Range range) const {
  const UnitSteps units(*profile_, *call_);
  Tile<Word> steps;
  units.fill(range, steps.data());
  const auto unit = [step = steps.data(), size = static_cast<Float>(exp2i(-units.bits()))](u64 i) {
    return static_cast<Float>(static_cast<std::make_signed_t<Word>>(step[i])) * size;
  };
  const auto a = static_cast<Float>(call_->low);
  const Float span = static_cast<Float>(call_->high) - a;
  const Float least = profile_->family == "jax" ? a : -std::numeric_limits<Float>::infinity();
  Array unfused = array_of<Float>(call_->dtype, range.count,
                                  [=](u64 i) { return std::max(least, unit(i) * span + a); });
  if (call_->low == 0 && call_->high == 1) return either_of(std::move(unfused), {});
  return either_of(std::move(unfused), array_of<Float>(call_->dtype, range.count, [=](u64 i) {
                     return std::max(least, std::fma(unit(i), span, a));
                   }));
}

Expectation ExactScreen::tabled_uniforms(Range range) const {
  Tile<u32> steps;
  UnitSteps(*profile_, *call_).fill(range, steps.data());
  const auto form = [&](const std::vector<std::uint16_t>& scaled) {
    return array_of<std::uint16_t>(
        call_->dtype, range.count,
        [step = steps.data(), table = scaled.data()](u64 i) { return table[step[i]]; });
  };
  return either_of(form(scaled_[0]), scaled_[1] == scaled_[0] ? Array{} : form(scaled_[1]));
}

Expectation ExactScreen::either_of(Array unfused, Array fused) const {
  const bool zeros_equal = !profile_->fixes_sign_of_zero;
  if (fused.bytes.empty() || fused == unfused)
    return {.first = std::move(unfused), .zeros_equal = zeros_equal};
  return {Expectation::Kind::either, std::move(unfused), std::move(fused), zeros_equal};
}

}  // namespace conform
