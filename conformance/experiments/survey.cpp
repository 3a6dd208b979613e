#include "conformance/experiments/survey.hpp"

#include <fmt/format.h>

#include "conformance/backend/request_text.hpp"
#include "conformance/experiments/edits.hpp"

namespace conform {
namespace {

constexpr u64 kMostSurveyedInAll = u64{1} << 26;
constexpr u64 kMostDraws = 96;
constexpr u64 kMostDrawsToCalibrate = Lab::kSpareKeys;
// Other parameters may weaken the fault, so a request gets this many values where so few draws do.
constexpr u64 kAmpleValues = u64{1} << 16;
constexpr u64 kFewDraws = 8;
// A number of values shows the fault if so many stretches of that length each do.
constexpr u64 kStretches = 8;
constexpr u64 kShortestStretch = 8;

u64 draws_for(u64 values, u64 length) { return (values - 1) / length + 1; }

}  // namespace

bool Survey::is_rare() const { return values_to_pass_ > kMostSurveyed; }

std::optional<DrawJudge> Survey::judge_of(const Request& request) const {
  const Call& call = request.call;
  // The rows of a shared key are equal by right.
  if (!DrawJudge::applies(law_, call) || element_count(call.shape) == 0 ||
      !request.windows.empty() ||
      element_count(call.shape) != key_count(call) * stream_length_of(lab_.session.profile, call))
    return std::nullopt;
  return DrawJudge(law_, call, lab_.session.description.unit_interval);
}

bool Survey::add_draw(const Request& request, Draws& draws) {
  const u64 keys = key_count(request.call);
  const u64 turn = draws.count();
  const Array& spare = lab_.spare_keys();
  const u64 words = lab_.session.profile.key_width;
  latest_ = request;
  // An edit of a batch may have put one key in twice.
  if (turn > 0 || keys > 1) {
    if ((turn + 1) * keys * words > spare.size()) return false;
    latest_.call.key.bytes = spare.slice({turn * keys * words, keys * words}).bytes;
  }
  if ((values_drawn_ += draws.length) > kMostSurveyedInAll) return false;
  const std::optional<Array> draw = lab_.draw(latest_);
  if (!draw) return false;
  draws.values.dtype = draw->dtype;
  draws.values.append(*draw);
  return true;
}

u64 Survey::draws_to_pass(const Request& request) const {
  return law_ == DrawLaw::variation ? keys_to_see_variation(request.call.feature())
                                    : draws_for(values_to_pass_, element_count(request.call.shape));
}

std::optional<Draws> Survey::calibrate(const Request& request) {
  const auto judge = judge_of(request);
  if (!judge) return std::nullopt;
  Draws draws{.length = element_count(request.call.shape)};
  const auto grow_to = [&](u64 count) {
    count = std::min({count, kMostDrawsToCalibrate, draws_for(kMostSurveyed, draws.length)});
    const u64 before = draws.count();
    while (draws.count() < count && add_draw(request, draws)) {
    }
    return draws.count() > before;
  };
  if (law_ == DrawLaw::variation) {
    for (u64 count = draws_to_pass(request); draws.count() < count && add_draw(request, draws);) {
    }
  }
  if (draws.count() == 0 && !grow_to(1)) return std::nullopt;
  while (!judge->breach(draws)) {
    if (law_ <= DrawLaw::no_repeat || !grow_to(2 * draws.count())) return std::nullopt;
  }
  if (law_ <= DrawLaw::no_repeat) return draws;

  const auto each_shows_it = [&](u64 size) {
    for (u64 turn = 0; turn < kStretches; ++turn) {
      if ((turn + 1) * size > draws.values.size())
        grow_to(draws_for(kStretches * size, draws.length));
      if ((turn + 1) * size > draws.values.size()) return turn >= 2;
      if (!judge->is_broken_by(draws.values.slice({turn * size, size}))) return false;
    }
    return true;
  };
  u64 size = kShortestStretch;
  while (size <= kMostSurveyed / 2 && !each_shows_it(size)) size *= 2;
  values_to_pass_ = 4 * size;
  if (!is_rare()) {
    grow_to(std::max(draws_for(std::max(4 * values_to_pass_, 4 * kAmpleValues), draws.length),
                     std::min(kFewDraws, draws_to_pass(request) * kFewDraws)));
  }
  return draws;
}

std::optional<Breach> Survey::breach_alone(const Request& request) {
  const auto judge = judge_of(request);
  Draws draws{.length = element_count(request.call.shape)};
  return judge && add_draw(request, draws) ? judge->breach(draws) : std::nullopt;
}

Observation Survey::ask(const Request& request) {
  const auto judge = judge_of(request);
  if (!judge) return {};
  Draws draws{.length = element_count(request.call.shape)};
  const u64 needed = draws_to_pass(request);
  const u64 ample =
      law_ <= DrawLaw::no_repeat ? 1 : std::min(draws_for(kAmpleValues, draws.length), kFewDraws);
  const u64 most = is_rare() ? 1 : std::max(std::min(needed, kMostDraws), ample);
  while (draws.count() < most) {
    if (!add_draw(request, draws)) return {};
    if (law_ == DrawLaw::variation && draws.constant_indices().empty()) return {.is_known = true};
    if (draws.count() < most && !std::has_single_bit(draws.count())) continue;
    const auto breach = judge->breach(draws);
    if (!breach) continue;
    const bool is_alone = draws.count() == 1 && key_count(request.call) == 1;
    return {true,
            Failure{.message = draws.count() == 1 ? breach->message
                                                  : fmt::format("with {} keys in turn, {}",
                                                                draws.count(), breach->message),
                    .request = request_text(request),
                    .elements = draws.length,
                    .sent = std::make_shared<const Request>(is_alone ? request : latest_)}};
  }
  return {.is_known = draws.count() >= needed && !is_rare()};
}

}  // namespace conform
