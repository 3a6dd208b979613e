#include "conformance/diagnosis/polar.hpp"

#include <fmt/format.h>

#include <complex>
#include <numbers>

namespace conform {
namespace {

constexpr size_t kPairsTried = 48;
// Fewer could all be sines, or all cosines, by chance.
constexpr size_t kFewestOfOneHalf = 16;
constexpr double kTurn = 2 * std::numbers::pi;

struct NormalPair {
  NormalInput due;
  std::complex<long double> actual;
  // Each as a share of the radius.
  long double radius_error = 0;
  long double angle_error = 0;
};

std::optional<NormalPair> pair_at(const Answered& answered, u64 position) {
  const Profile& profile = answered.profile;
  const Call& call = answered.call;
  const Array& values = answered.output.data();
  if ((position | 1) >= values.size()) return std::nullopt;
  std::array<NormalInput, 2> inputs;
  std::array<long double, 2> parts{};
  for (const u64 half : {0, 1}) {
    const u64 at = position / 2 * 2 + half;
    profile.normal_input(profile, profile.locate(profile, call, at), call.dtype,
                         {&inputs[half], 1});
    parts[inputs[half].sine ? 1 : 0] = answered.number(values[at]);
  }
  const NormalInput& due = inputs[0];
  if (due.u != inputs[1].u || due.angle != inputs[1].angle || due.u >= 1) return std::nullopt;
  const std::complex actual(parts[0], parts[1]);
  const auto ratio =
      actual / std::polar<long double>(std::sqrt(-2 * std::log(1.0L * due.u)), due.angle);
  return NormalPair{due, actual, std::abs(std::abs(ratio) - 1), std::abs(std::arg(ratio))};
}

}  // namespace

std::optional<std::string> blame_radius_or_angle(const Answered& answered,
                                                 std::span<const WrongElement> wrong) {
  const Call& call = answered.call;
  if (call.op != Op::normal || answered.profile.normal_method != NormalMethod::box_muller ||
      !has_default_parameters(call) || answered.output.size() != element_count(call.shape))
    return std::nullopt;
  std::vector<NormalPair> pairs;
  std::set<bool> are_sines;
  for (const WrongElement& element : wrong.first(std::min(wrong.size(), kPairsTried))) {
    if (const auto pair = pair_at(answered, element.position)) {
      pairs.push_back(*pair);
      are_sines.insert(pair->due.sine == (element.position % 2 == 0));
    }
  }
  if (pairs.size() >= kFewestOfOneHalf && are_sines.size() == 1)
    return fmt::format("only the {} of a pair is wrong", *are_sines.begin() ? "sine" : "cosine");
  // What a sound pair may be off by, and a 16-bit one by its rounding.
  const double room =
      exp2i(width(call.dtype) == 16 ? 1 - precision(call.dtype) : 3 - precision(call.dtype));
  const auto is_all = [&](long double NormalPair::*off, long double NormalPair::*right) {
    return !pairs.empty() && std::ranges::all_of(pairs, [&](const NormalPair& pair) {
      return pair.*right <= room + pair.due.angle_error && pair.*off > pair.*right;
    }) && std::ranges::max(pairs, {}, off).*off > 2 * room;
  };
  if (is_all(&NormalPair::radius_error, &NormalPair::angle_error)) {
    const NormalPair worst = std::ranges::max(pairs, {}, &NormalPair::radius_error);
    if (worst.radius_error < 0x1p-10) return "the error is in the radius, and not in the angle";
    return fmt::format(
        "the angle is right, but the radius is that of the uniform {:.4g}, not {:.4g}",
        std::exp(-std::norm(worst.actual) / 2), worst.due.u);
  }
  if (!is_all(&NormalPair::angle_error, &NormalPair::radius_error)) return std::nullopt;
  const NormalPair worst = std::ranges::max(pairs, {}, &NormalPair::angle_error);
  if (worst.angle_error < 0x1p-10)
    return "the error is in the angle or in its sine and cosine, and not in the radius";
  return fmt::format("the radius is right, but the angle is {:.4f} turns, not {:.4f}",
                     std::fmod(std::arg(worst.actual) / kTurn + 1, 1), worst.due.angle / kTurn);
}

}  // namespace conform
