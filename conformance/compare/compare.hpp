// Holds an output against what is expected of it, piece by piece, so that memory stays flat.
#pragma once

#include "conform/oracle/oracle.hpp"
#include "conformance/results/case_result.hpp"
#include "vectors/golden/golden.hpp"

namespace conform {

inline constexpr u64 kPieceSize = 2048;

// The parts of an output that are judged.
class JudgedOutput {
 public:
  // A range of the output, and where it starts in the data received.
  struct Piece {
    Range range;
    u64 offset = 0;
  };

  // `data` is the whole output, or else `windows` of it, one after another. It must outlive this.
  explicit JudgedOutput(const Array& data, std::span<const Range> windows = {});

  // Up to `count` elements from `position`, which must be in a piece.
  [[nodiscard]] JudgedOutput from(u64 position, u64 count) const;

  // The pieces that hold the first `count` elements.
  [[nodiscard]] JudgedOutput leading(u64 count) const;

  [[nodiscard]] const Array& data() const { return *data_; }
  [[nodiscard]] const std::vector<Piece>& pieces() const { return pieces_; }
  [[nodiscard]] u64 size() const;

 private:
  const Array* data_;
  std::vector<Piece> pieces_;
};

// May be called from several threads at once.
using Expecter = std::function<Expectation(Range)>;

// For values that are already at hand. `whole` must outlive the result.
Expecter slices_of(const Expectation& whole);

// Whether every element is accepted, under each form of uniform. Elsewhere the two are equal.
struct Agreement {
  bool unfused = true;
  bool fused = true;

  [[nodiscard]] bool holds() const { return unfused || fused; }
};

// `nan_is_value`: identical bits count as accepted even in an interval. Never so for a verdict.
Agreement agreement(const JudgedOutput& sample, const Expecter& expecter,
                    bool nan_is_value = false);
// Whether it has one of JAX-7's widened forms, which conform though no expectation lists them.
bool is_widened(const Profile& profile, const Call& call, const JudgedOutput& sample);

struct Mismatch {
  Difference difference;
  Pattern pattern;
};

// For a sample that does not agree.
Mismatch mismatch(const JudgedOutput& sample, const Expecter& expecter, u64 stream_length);

// For two arrays of one size that are not the same.
Difference exact_difference(const Array& expected, const Array& actual);
// Empty if `actual`, which has the vector's shape, conforms. A digest leaves `wrong` at 0.
std::optional<Difference> golden_difference(const Golden& golden, const Array& actual,
                                            NormalClass normal);

// How far standard normals are from z*. Where the bound is on a wider working type, the output's
// own last rounding is not counted.
NormalErrors normal_errors(const Profile& profile, const Call& call, const JudgedOutput& sample,
                           NormalClass normal);

}  // namespace conform
