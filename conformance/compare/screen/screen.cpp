#include "conformance/compare/screen/screen.hpp"

#include <future>
#include <memory>

#include "conformance/compare/parallel.hpp"
#include "conformance/compare/screen/bounded.hpp"
#include "conformance/compare/screen/exact.hpp"

namespace conform {
namespace {

// Asking the oracle about one element costs as much as about this many in a row.
constexpr u64 kCostOfOneElement = 16;
// Fewer screened pieces are not worth a thread's start.
constexpr size_t kScreenedPiecesPerThread = 48;

// No explanation of a failure turns on a distance beyond this many steps.
constexpr u64 kStepsOfFarValue = 1024;

bool is_worth_screening(const Profile& profile, const Call& call, const JudgedOutput& sample) {
  return sample.data().size() > kPieceSize && profile.in_scope && profile.in_scope(call) &&
         sample.data().size() == whole_output(profile, call).count &&
         std::ranges::all_of(sample.pieces(),
                             [](const auto& piece) { return piece.offset == piece.range.first; });
}

// Once the oracle has refused a piece, the output has failed, and the screen may count the rest.
Expecter screen_exact(const ExactScreen& screen, const Array& output, const Expecter& oracle) {
  return [screen, &output, oracle, failed = std::make_shared<std::atomic<bool>>()](Range range) {
    Expectation expected = screen.expect(range);
    const u8* actual = output.bytes.data() + range.first * byte_size(output.dtype);
    const auto matches = [&](const Array& form) {
      return !form.bytes.empty() && std::equal(form.bytes.begin(), form.bytes.end(), actual);
    };
    if (*failed || matches(expected.first) || matches(expected.second)) return expected;
    expected = oracle(range);
    const Array piece = output.slice(range);
    if (!agreement(JudgedOutput(piece), slices_of(expected)).holds()) *failed = true;
    return expected;
  };
}

// Whether the oracle finds a value of the first piece far from right.
bool begins_far_off(const Array& output, const Expecter& oracle) {
  const Array first = output.slice({0, kPieceSize});
  return mismatch(JudgedOutput(first), oracle, kPieceSize).pattern.max_ulp > kStepsOfFarValue;
}

// The oracle's intervals only for the elements that may be in them.
Expectation rough_intervals(const BoundedScreen& screen, const Array& output,
                            const Expecter& oracle, Range range) {
  std::vector<u64> near;
  Expectation expected = screen.rough(range, output, near);
  if (near.size() * kCostOfOneElement > range.count) return oracle(range);
  for (const u64 position : near) {
    const Expectation interval = oracle({position, 1});
    expected.first.set(position - range.first, interval.first[0]);
    expected.second.set(position - range.first, interval.second[0]);
  }
  return expected;
}

// An output that begins far off has failed, and the screen may count the rest.
Expecter screen_bounded(const BoundedScreen& screen, const Array& output, const Expecter& oracle) {
  const auto is_far_off =
      std::async(std::launch::deferred, begins_far_off, std::cref(output), oracle).share();
  return [screen, &output, oracle, is_far_off](Range range) -> Expectation {
    const auto is_accepted = [&](u64 position) {
      const Expectation interval = oracle({position, 1});
      const auto rank = [&](u64 bits) { return float_rank(output.dtype, bits); };
      return rank(interval.first[0]) <= rank(output[position]) &&
             rank(output[position]) <= rank(interval.second[0]);
    };
    const std::vector<u64> doubts = screen.doubts(range, output);
    if (doubts.size() * kCostOfOneElement <= range.count &&
        std::ranges::all_of(doubts, is_accepted))
      return {.first = output.slice(range)};
    return is_far_off.get() ? rough_intervals(screen, output, oracle, range) : oracle(range);
  };
}

}  // namespace

Expecter screened_oracle(const Profile& profile, const Call& call, const JudgedOutput& sample,
                         NormalClass normal) {
  Expecter oracle = [&profile, &call, normal](Range range) {
    return expect(profile, call, range, {normal});
  };
  if (!is_worth_screening(profile, call, sample)) return oracle;
  Expecter screened;
  if (ExactScreen::serves(profile, call)) {
    screened = screen_exact({profile, call}, sample.data(), oracle);
  } else if (BoundedScreen::serves(profile, call)) {
    screened = screen_bounded({profile, call, normal}, sample.data(), oracle);
  } else {
    return oracle;
  }
  return [oracle, screened](Range range) {
    return range.first == 0 || range.count > kPieceSize ? oracle(range) : screened(range);
  };
}

NormalErrors screened_normal_errors(const Profile& profile, const Call& call,
                                    const JudgedOutput& sample, NormalClass normal) {
  if (call.dtype != DType::f32 || !is_worth_screening(profile, call, sample))
    return normal_errors(profile, call, sample, normal);
  const BoundedScreen screen(profile, call, normal);
  std::vector<Shares> parts(sample.pieces().size());
  for_each_index(parts.size(), kScreenedPiecesPerThread, [&](size_t index) {
    parts[index] = screen.shares(sample.pieces()[index].range, sample.data());
  });
  const u64 worst = std::ranges::max(parts, {}, &Shares::worst).position;
  NormalErrors errors = normal_errors(profile, call, sample.from(worst, 1), normal);
  for (size_t bin = 0; bin < errors.histogram.size(); ++bin) {
    errors.histogram[bin] = 0;
    for (const Shares& part : parts) errors.histogram[bin] += part.histogram[bin];
  }
  return errors;
}

}  // namespace conform
