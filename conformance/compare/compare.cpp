#include "conformance/compare/compare.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "conformance/compare/parallel.hpp"
#include "conformance/compare/vectorised.hpp"
#include "vectors/encoding/hex.hpp"

namespace conform {
namespace {

using Kind = Expectation::Kind;

// Fewer pieces are not worth a thread's start.
constexpr size_t kPiecesPerThread = 12;
// Whose expectations are held in memory together.
constexpr size_t kPiecesAtOnce = 256;

const Array& form_of(const Expectation& expected, Fusing form) {
  return expected.kind == Kind::either && form == Fusing::fused ? expected.second : expected.first;
}

// Numbers a dtype's values in order, from 0 up, with both zeros of a float as one.
[[gnu::always_inline]] inline u64 order(DType dtype, u64 bits) {
  const u64 sign = u64{1} << (width(dtype) - 1);
  const u64 minus = is_float(dtype) ? sign : 0;
  return (bits & minus) != 0 ? 2 * sign - bits : bits ^ (is_signed(dtype) ? sign : minus);
}

// Steps of the dtype from `actual` to the nearest accepted value; 0 means accepted. A NaN or an
// infinity is beyond every finite end in this order.
[[gnu::always_inline]] inline u64 distance(DType dtype, u64 low, u64 high, bool zeros_equal,
                                           u64 actual) {
  const u64 place = order(dtype, actual);
  const u64 steps = std::max(std::max(place, order(dtype, low)) - place,
                             place - std::min(place, order(dtype, high)));
  return std::max<u64>(steps, zeros_equal || actual == low ? 0 : 1);
}

// The common case of `distance`, in a form that compilers vectorise.
template <class Signed>
bool all_within(const Expectation& expected, const u8* actual) {
  const auto rank = [](const u8* bytes, u64 i) {
    Signed bits;
    std::memcpy(&bits, bytes + i * sizeof bits, sizeof bits);
    return bits < 0 ? static_cast<Signed>(std::numeric_limits<Signed>::min() - bits) : bits;
  };
  const u8* low = expected.first.bytes.data();
  const u8* high = expected.second.bytes.data();
  bool within = true;
  for (u64 i = 0, count = expected.first.size(); i < count; ++i) {
    within &= rank(low, i) <= rank(actual, i) && rank(actual, i) <= rank(high, i);
  }
  return within;
}

bool piece_agrees(const Expectation& expected, Fusing form, const Array& data, u64 offset,
                  bool nan_is_value) {
  const Array& wanted = form_of(expected, form);
  const u8* actual = data.bytes.data() + offset * byte_size(data.dtype);
  if (expected.kind != Kind::interval) {
    if (std::equal(wanted.bytes.begin(), wanted.bytes.end(), actual)) return true;
  } else if (width(data.dtype) == 16   ? all_within<std::int16_t>(expected, actual)
             : width(data.dtype) == 32 ? all_within<std::int32_t>(expected, actual)
                                       : all_within<std::int64_t>(expected, actual)) {
    return true;
  }
  const Array& highs = expected.kind == Kind::interval ? expected.second : wanted;
  const auto finite = [&](u64 bits) { return std::isfinite(float_value(data.dtype, bits)); };
  for (u64 i = 0; i < wanted.size(); ++i) {
    const u64 bits = data[offset + i];
    if (distance(data.dtype, wanted[i], highs[i], expected.zeros_equal, bits) == 0) continue;
    if (!nan_is_value || expected.kind != Kind::interval || finite(bits) ||
        (finite(expected.first[i]) && finite(expected.second[i]))) {
      return false;
    }
  }
  return true;
}

std::string element_text(DType dtype, u64 bits) {
  return fmt::format("{} ({})", hex(dtype, bits), value_text(dtype, bits));
}

std::string expected_text(const Expectation& expected, Fusing form, u64 i) {
  const DType dtype = expected.first.dtype;
  std::string text = element_text(dtype, form_of(expected, form)[i]);
  if (expected.kind == Kind::exact || expected.first[i] == expected.second[i]) return text;
  if (expected.kind == Kind::interval)
    return text + " to " + element_text(dtype, expected.second[i]);
  return text + (form == Fusing::fused ? ", in the fused form" : ", in the unfused form");
}

// Whether more wrong elements can change only their count and the greatest distance.
bool is_saturated(const Pattern& pattern) {
  return pattern.first_index == 0 && !pattern.all_fill && !pattern.all_zero &&
         !pattern.all_other_form &&
         pattern.lanes == low_bits(UINT64_MAX, std::min<u64>(pattern.stream_length, 64));
}

// The wrong elements under one form of uniform.
class WrongElements {
 public:
  WrongElements(Fusing form, u64 compared, u64 stream_length)
      : form_(form), cells_(std::min<u64>(compared, kMapCells)) {
    found_.difference.compared = compared;
    found_.pattern.stream_length = std::max<u64>(stream_length, 1);
  }

  void add(const Expectation& expected, const JudgedOutput::Piece& piece, const Array& data) {
    if (!piece_agrees(expected, form_, data, piece.offset, false)) {
      const auto add_words = width(data.dtype) == 8    ? &WrongElements::add_wrong<u8>
                             : width(data.dtype) == 16 ? &WrongElements::add_wrong<std::uint16_t>
                             : width(data.dtype) == 32 ? &WrongElements::add_wrong<u32>
                                                       : &WrongElements::add_wrong<u64>;
      (this->*add_words)(expected, piece.range, &data.bytes[piece.offset * byte_size(data.dtype)]);
    }
    seen_ += piece.range.count;
  }

  // The same count so far, carried on under another form.
  [[nodiscard]] WrongElements as(Fusing form) const {
    WrongElements other = *this;
    other.form_ = form;
    return other;
  }

  [[nodiscard]] u64 wrong() const { return found_.pattern.wrong; }

  Mismatch finish() {
    found_.difference.wrong = wrong();
    for (u64 cell = 0; cell < cells_.size(); ++cell) {
      const u64 size = start_of(cell + 1) - start_of(cell);
      found_.difference.map += static_cast<char>('0' + (9 * cells_[cell] + size - 1) / size);
    }
    return found_;
  }

 private:
  // Nearly all elements of a large output may be wrong, so this keeps to local variables.
  template <class Word>
  void add_wrong(const Expectation& expected, Range range, const u8* actual) {
    const auto word = [](const u8* bytes, u64 i) {
      Word bits;
      std::memcpy(&bits, bytes + i * sizeof bits, sizeof bits);
      return bits;
    };
    const DType dtype = expected.first.dtype;
    const u8* low = form_of(expected, form_).bytes.data();
    const u8* high = expected.kind == Kind::interval ? expected.second.bytes.data() : low;
    const u8* other =
        form_ == Fusing::fused ? expected.first.bytes.data() : expected.second.bytes.data();
    const bool has_other = expected.kind == Kind::either;
    const bool zeros_equal = expected.zeros_equal;
    Pattern pattern = found_.pattern;
    u64 index = range.first % pattern.stream_length;
    for (u64 i = 0; i < range.count;) {
      const u64 cell = (seen_ + i) * cells_.size() / found_.difference.compared;
      const u64 end = std::min(range.count, start_of(cell + 1) - seen_);
      const u64 wrong_before = pattern.wrong;
      if (is_saturated(pattern)) {
        std::tie(pattern.wrong, pattern.max_ulp) =
            vectorised([=, wrong = pattern.wrong, most = pattern.max_ulp]() mutable {
              for (u64 n = i; n < end; ++n) {
                const u64 steps =
                    distance(dtype, word(low, n), word(high, n), zeros_equal, word(actual, n));
                wrong += steps == 0 ? 0 : 1;
                most = steps > most ? steps : most;
              }
              return std::pair(wrong, most);
            });
        i = end;
      }
      for (; i < end; ++i, index = index + 1 == pattern.stream_length ? 0 : index + 1) {
        const Word bits = word(actual, i);
        const u64 steps = distance(dtype, word(low, i), word(high, i), zeros_equal, bits);
        if (steps == 0) continue;
        if (pattern.wrong++ == 0) note_first(expected, i, range.first + i, bits);
        pattern.first_index = std::min(pattern.first_index, index);
        pattern.lanes |= u64{1} << index % 64;
        pattern.max_ulp = std::max(pattern.max_ulp, steps);
        pattern.all_fill &= bits == static_cast<Word>(kFillWord);
        pattern.all_zero &= bits == 0;
        pattern.all_other_form &= has_other && bits == word(other, i);
      }
      cells_[cell] += pattern.wrong - wrong_before;
    }
    found_.pattern = pattern;
  }

  [[gnu::noinline]] void note_first(const Expectation& expected, u64 i, u64 position, u64 actual) {
    found_.difference.index = position;
    found_.difference.expected = expected_text(expected, form_, i);
    found_.difference.actual = element_text(expected.first.dtype, actual);
  }

  // Among the elements compared, the first of a cell of the map.
  [[nodiscard]] u64 start_of(u64 cell) const {
    return (cell * found_.difference.compared + cells_.size() - 1) / cells_.size();
  }

  Fusing form_;
  std::vector<u64> cells_;
  u64 seen_ = 0;
  Mismatch found_;
};

}  // namespace

JudgedOutput::JudgedOutput(const Array& data, std::span<const Range> windows) : data_(&data) {
  const Range whole{0, data.size()};
  u64 offset = 0;
  for (const Range& window : windows.empty() ? std::span(&whole, 1) : windows) {
    for (u64 done = 0; done < window.count; done += kPieceSize) {
      pieces_.push_back(
          {{window.first + done, std::min(kPieceSize, window.count - done)}, offset + done});
    }
    offset += window.count;
  }
}

JudgedOutput JudgedOutput::from(u64 position, u64 count) const {
  JudgedOutput part = *this;
  for (const Piece& piece : pieces_) {
    if (position < piece.range.first || position >= piece.range.end()) continue;
    part.pieces_ = {{{position, std::min(count, piece.range.end() - position)},
                     piece.offset + position - piece.range.first}};
  }
  return part;
}

JudgedOutput JudgedOutput::leading(u64 count) const {
  JudgedOutput part = *this;
  std::erase_if(part.pieces_, [&](const Piece& piece) { return piece.offset >= count; });
  return part;
}

u64 JudgedOutput::size() const {
  u64 count = 0;
  for (const Piece& piece : pieces_) count += piece.range.count;
  return count;
}

Expecter slices_of(const Expectation& whole) {
  return [&whole](Range range) {
    return Expectation{whole.kind, whole.first.slice(range),
                       whole.kind == Kind::exact ? Array{} : whole.second.slice(range),
                       whole.zeros_equal};
  };
}

bool is_widened(const Profile& profile, const Call& call, const JudgedOutput& sample) {
  const Expecter widened = [&](Range range) { return expect_widened(profile, call, range); };
  return may_widen(profile, call) && agreement(sample, widened).holds();
}

Agreement agreement(const JudgedOutput& sample, const Expecter& expecter, bool nan_is_value) {
  std::atomic<bool> unfused = true;
  std::atomic<bool> fused = true;
  for_each_index(sample.pieces().size(), kPiecesPerThread, [&](size_t index) {
    if (!unfused && !fused) return;
    const JudgedOutput::Piece& piece = sample.pieces()[index];
    const Expectation expected = expecter(piece.range);
    const auto agrees = [&](Fusing form) {
      return piece_agrees(expected, form, sample.data(), piece.offset, nan_is_value);
    };
    const bool first = agrees(Fusing::unfused);
    if (!first) unfused = false;
    if (expected.kind == Kind::either ? !agrees(Fusing::fused) : !first) fused = false;
  });
  return {unfused, fused};
}

Mismatch mismatch(const JudgedOutput& sample, const Expecter& expecter, u64 stream_length) {
  WrongElements unfused(Fusing::unfused, sample.size(), stream_length);
  std::optional<WrongElements> fused;
  for (std::span pieces = sample.pieces(); !pieces.empty();) {
    std::vector<Expectation> batch(std::min(pieces.size(), kPiecesAtOnce));
    for_each_index(batch.size(), kPiecesPerThread,
                   [&](size_t index) { batch[index] = expecter(pieces[index].range); });
    for (const Expectation& expected : batch) {
      if (expected.kind == Kind::either && !fused) fused = unfused.as(Fusing::fused);
      unfused.add(expected, pieces.front(), sample.data());
      if (fused) fused->add(expected, pieces.front(), sample.data());
      pieces = pieces.subspan(1);
    }
  }
  return fused && fused->wrong() < unfused.wrong() ? fused->finish() : unfused.finish();
}

Difference exact_difference(const Array& expected, const Array& actual) {
  const Expectation whole{.first = expected};
  return mismatch(JudgedOutput(actual), slices_of(whole), actual.size()).difference;
}

std::optional<Difference> golden_difference(const Golden& golden, const Array& actual,
                                            NormalClass normal) {
  if (golden.sha256) {
    const std::string digest = sha256(actual.bytes);
    if (digest == *golden.sha256) return std::nullopt;
    return Difference{.compared = actual.size(),
                      .expected = "SHA-256 " + *golden.sha256,
                      .actual = "SHA-256 " + digest};
  }
  const Expecter expecter = slices_of(golden.expected_in(normal));
  if (agreement(JudgedOutput(actual), expecter).holds()) return std::nullopt;
  return mismatch(JudgedOutput(actual), expecter, actual.size()).difference;
}

NormalErrors normal_errors(const Profile& profile, const Call& call, const JudgedOutput& sample,
                           NormalClass normal) {
  const bool rounded_again =
      width(call.dtype) == 16 && profile.normal_method == NormalMethod::box_muller;
  std::vector<NormalErrors> parts(sample.pieces().size(),
                                  {call.dtype, 0, "", std::vector<u64>(NormalErrors::kBins + 1)});
  for_each_index(parts.size(), kPiecesPerThread, [&](size_t index) {
    const JudgedOutput::Piece& piece = sample.pieces()[index];
    const auto references = normal_references(profile, call, piece.range, normal);
    NormalErrors& errors = parts[index];
    u64 worst = 0;
    for (u64 i = 0; i < references.size(); ++i) {
      const u64 bits = sample.data()[piece.offset + i];
      const double value = float_value(call.dtype, bits);
      const auto off = static_cast<double>(references[i].z - value);
      const double neighbour =
          rounded_again ? float_value(call.dtype, float_step(call.dtype, bits, off > 0 ? 1 : -1))
                        : value;
      const double error = std::abs(off) - std::abs(neighbour - value) / 2;
      // The cap keeps a NaN, or an error against a bound of 0, a number that JSON can hold.
      const double share =
          error <= 0 ? 0 : std::fmin(error / static_cast<double>(references[i].bound), 1e30);
      ++errors.histogram[static_cast<size_t>(std::min(share, 1.0) * NormalErrors::kBins)];
      if (share > errors.worst) std::tie(errors.worst, worst) = std::pair(share, i);
    }
    errors.where = fmt::format("element {} of key {}", piece.range.first + worst,
                               fmt::join(hex_list(call.key), ","));
  });
  return std::accumulate(parts.begin(), parts.end(), NormalErrors{call.dtype}, combined);
}

}  // namespace conform
