// The samplers of the JAX profiles.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "frontend/dtypes.hpp"
#include "random123/fill.hpp"
#include "random123/inverse_erf.hpp"
#include "random123/jax_generators.hpp"
#include "random123/profiles.hpp"

namespace conform::backends::random123 {
namespace {

Pair pair_of(Key key) { return {lo(key[0]), lo(key[1])}; }

template <class T>
using JaxWord = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

// Writes `element(word)` for each word that is drawn, `width` bits at a time.
template <class Word, class Element>
void fill_jax(JaxGenerator generator, const Layout& layout, int width, const Element& element) {
  fill<Word>(
      layout,
      [&](Key key, uint64_t first, std::span<Word> words) {
        generator.bits(pair_of(key), width, first, layout.length, words);
      },
      element);
}

template <class T>
void jax_bits(JaxGenerator generator, const Job& job) {
  fill_jax<JaxWord<T>>(generator, job.layout, 8 * sizeof(T),
                       [](JaxWord<T> word) { return static_cast<T>(word); });
}

template <class T>
void jax_randint(JaxGenerator generator, const Job& job) {
  using Word = JaxWord<T>;
  constexpr int kWidth = 8 * sizeof(Word);
  const auto reduce = [span = static_cast<Word>(job.span)](Word y) {
    return span == 0 ? y : y % span;
  };
  const Word root = reduce(Word{1} << kWidth / 2);
  const Word multiplier = reduce(root * root);
  fill<Word>(
      job.layout,
      [&](Key key, uint64_t first, std::span<Word> lower) {
        std::array<Word, kStretch> upper;
        const auto draw = [&](uint64_t child, std::span<Word> words) {
          generator.bits(generator.split(pair_of(key), child, 2), kWidth, first, job.layout.length,
                         words);
        };
        draw(0, std::span(upper).first(lower.size()));
        draw(1, lower);
        for (size_t i = 0; i < lower.size(); ++i)
          lower[i] = reduce(upper[i]) * multiplier + reduce(lower[i]);
      },
      [&](Word sum) { return static_cast<T>(job.low + reduce(sum)); });
}

template <class T>
void jax_floats(JaxGenerator generator, const Job& job) {
  using W = Working<T>;
  using Word = JaxWord<T>;
  constexpr int kMantissa = kPrecision<T> - 1;
  constexpr int kWidth = kMantissa < 8 ? 8 : 8 * sizeof(T);
  constexpr int64_t kSteps = int64_t{1} << kMantissa;
  const auto unit = [](Word word) {
    const auto steps =
        static_cast<std::make_signed_t<Word>>((word >> (kWidth - kMantissa)) % kSteps);
    return static_cast<W>(steps) / kSteps;
  };
  const auto from_units = [&](auto element) {
    fill_jax<Word>(generator, job.layout, kWidth, [=](Word word) { return element(unit(word)); });
  };
  const auto scale = static_cast<W>(job.scale);
  const auto shift = static_cast<W>(job.shift);

  if (job.op == CONFORM_OP_UNIFORM) {
    from_units(
        [=](W u) { return static_cast<T>(std::max(shift, round_to<T>(u * scale) + shift)); });
  } else if (job.op == CONFORM_OP_NORMAL) {
    static const InverseErfTable table;
    fill<double>(
        job.layout,
        [&](Key key, uint64_t first, std::span<double> ys) {
          std::array<Word, kStretch> words;
          std::array<double, kStretch> room;
          const auto xs = std::span(room).first(ys.size());
          generator.bits(pair_of(key), kWidth, first, job.layout.length,
                         std::span(words).first(ys.size()));
          for (size_t i = 0; i < xs.size(); ++i) xs[i] = 2.0 * unit(words[i]) - 1 + 0.5 / kSteps;
          if (sizeof(T) < 8) return table(xs, ys.data());
          std::ranges::transform(xs, ys.begin(), inverse_erf);
        },
        [=](double y) {
          return static_cast<T>(static_cast<W>(std::numbers::sqrt2 * y) * scale + shift);
        });
  } else {
    from_units([p = job.p](W u) -> uint8_t { return u < p; });
  }
}

}  // namespace

void run_jax(Profile profile, const Job& job) {
  const JaxGenerator generator(profile);
  switch (job.op) {
    case CONFORM_OP_KEY:
      return Walk(job.layout.out, 0).put(generator.key(job.seed));
    case CONFORM_OP_SPLIT:
      return fill_singly(job.layout, [&](Key key, uint64_t j) {
        return generator.split(pair_of(key), j, job.layout.length);
      });
    case CONFORM_OP_FOLD_IN:
      return fill_singly(job.layout, [&](Key key, uint64_t) {
        return generator.fold_in(pair_of(key), job.first_child);
      });
    case CONFORM_OP_BITS:
      return with_unsigned_type(job.dtype, [&]<class T>() { jax_bits<T>(generator, job); });
    case CONFORM_OP_RANDINT:
      return with_unsigned_type(job.dtype, [&]<class T>() { jax_randint<T>(generator, job); });
    default:
      return with_float_type(job.dtype, [&]<class T>() { jax_floats<T>(generator, job); });
  }
}

}  // namespace conform::backends::random123
