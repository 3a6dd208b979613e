#include "conformance/experiments/rare_counts.hpp"

#include <fmt/format.h>

#include <numeric>

#include "conformance/compare/draw_laws.hpp"
#include "vectors/inputs/parameters.hpp"

namespace conform {
namespace {

// A case has already failed, so seeing it again needs less evidence.
constexpr double kChanceOfSeeingAgain = 1e-6;
constexpr u64 kShortDraw = u64{1} << 16;

// The greatest value of many draws, or with the sign -1 the least, and where it came.
class Extreme {
 public:
  explicit Extreme(int sign) : sign_(sign) {}

  void add(const Request& request, const Array& draw) {
    Grid::for_each_stretch(draw, [&](u64 first, std::span<const Grid::Place> places) {
      const Grid::Place best = sign_ > 0 ? std::ranges::max(places) : std::ranges::min(places);
      if (times > 0 && (sign_ > 0 ? best < place : best > place)) return;
      if (best != place) times = 0;
      place = best;
      for (u64 at = 0; at < places.size(); ++at) {
        if (places[at] == best) note(request, first + at);
      }
    });
  }

  Grid::Place place = 0;
  u64 times = 0;
  Request earliest;  // the draw in which it had its least index
  u64 index = 0;
  u64 period = 0;  // divides the distance between any two of its indices

 private:
  void note(const Request& request, u64 at) {
    period = times == 0 ? 0 : std::gcd(period, std::max(at, index) - std::min(at, index));
    if (times++ == 0 || at < index) std::tie(earliest, index) = std::pair(request, at);
  }

  int sign_;
};

class RareCount {
 public:
  RareCount(Lab& lab, u64 most) : lab_(lab), most_(most) {}

  // Draws with one key after another, in flat memory, until the count fails or has had its values.
  Observation count(const Request& request,
                    const std::function<void(const Request&, const Array&)>& see = {}) {
    const u64 length = element_count(request.call.shape);
    if (!DrawJudge::applies(DrawLaw::distribution, request.call) || length < kShortDraw ||
        !request.call.batch_shape().empty())
      return {};
    Census census(request.call, lab_.session.description.unit_interval, Census::Focus::whole);
    Dice seeds("rare counts", 0);
    for (drawn_ = length; drawn_ < most_ + length; drawn_ += length) {
      const auto key = lab_.draw({key_call(seeds.within(lab_.session.profile.seeds))});
      if (!key) return {};
      Request next = request;
      next.call.key = *key;
      const auto draw = lab_.draw(next);
      if (!draw) return {};
      census.add(*draw);
      if (see) see(next, *draw);
      if (const auto breach = implausible(census.counts(), kChanceOfSeeingAgain)) {
        return {true, Failure{.message = fmt::format("with {} in turn, {}",
                                                     counted(drawn_ / length, "key"), *breach),
                              .elements = length,
                              .sent = std::make_shared<const Request>(next)}};
      }
    }
    return {.is_known = true};
  }

  // From now on a changed call passes on three times the values that the latest count took.
  void calibrate() { most_ = 3 * drawn_; }
  [[nodiscard]] u64 drawn() const { return drawn_; }

 private:
  Lab& lab_;
  u64 most_;
  u64 drawn_ = 0;
};

// Whether it came far more often than its dtype's grid could make any one value come.
bool is_piled_up(const Extreme& extreme, const Call& call, u64 values) {
  if (!is_float(call.dtype)) return false;
  Count again = Count::at_most("", values, exp2i(2 - precision(call.dtype)));
  again.hits = extreme.times - 1;
  return implausible({again}, kChanceOfSeeingAgain).has_value();
}

// Says where the values end. Where many lie at one end, the minimal call becomes one that gives
// such a value, since that is what a debugger can follow.
void describe_ends(Lab& lab, const std::array<Extreme, 2>& ends, u64 values, Finding& finding) {
  constexpr u64 kBitsOfEvidence = 20;
  const Extreme& pile = *std::ranges::max_element(ends, {}, &Extreme::times);
  const Call& call = pile.earliest.call;
  if (!has_many_values(call.feature())) return;
  const Grid grid(call.dtype);
  finding.where = fmt::format("{} values end at {} and {}", grouped(values),
                              grid.text(ends[0].place), grid.text(ends[1].place));
  if (!is_piled_up(pile, call, values)) return;
  finding.where +=
      fmt::format(", and {} came {}", grid.text(pile.place), counted(pile.times, "time"));
  if (pile.period > 1 && (pile.times - 1) * (std::bit_width(pile.period) - 1) >= kBitsOfEvidence)
    finding.where += fmt::format(", always where the index is {} modulo {}",
                                 grouped(pile.index % pile.period), grouped(pile.period));
  const Request one = resized(lab.session.profile, pile.earliest, 0, pile.index + 1);
  const auto draw = lab.draw(one);
  if (!draw || float_value(draw->dtype, (*draw)[pile.index]) != grid.number(pile.place)) return;
  set_calls(finding, lab.session, one.call);
  finding.outcome = fmt::format("element {} is {}", grouped(pile.index), grid.text(pile.place));
}

}  // namespace

std::optional<Study> study_rare_count(Lab& lab, const Failure& failed, u64 values) {
  RareCount counter(lab, 2 * values);
  std::array ends{Extreme(-1), Extreme(1)};
  const Request& given = *failed.sent;
  Observation seen = counter.count(given, [&](const Request& request, const Array& draw) {
    for (Extreme& end : ends) end.add(request, draw);
  });
  if (!seen.failure) return std::nullopt;
  Finding ended;
  describe_ends(lab, ends, counter.drawn(), ended);
  const std::string text = fmt::format("{}: {}", name(given.call.feature()), seen.failure->message);
  counter.calibrate();

  // Few experiments can be afforded, so those that say most go first.
  Specimen specimen(
      lab, [&](const Request& request) { return counter.count(request); }, given, std::move(seen),
      [](const Failure&) { return true; });
  drop_traits(specimen);
  const Request shorter = resized(lab.session.profile, specimen.request(), 0, kShortDraw);
  if (specimen.elements() > kShortDraw && specimen.adopt(shorter) == Specimen::Answer::passes)
    specimen.note_example(
        Factor::size,
        fmt::format("a length such as {}, and not such as {}", grouped(specimen.elements()),
                    grouped(kShortDraw)),
        [](const Request& other) { return element_count(other.call.shape) > kShortDraw; });
  Request plain = specimen.request();
  plain.call = sampler_call(plain.call.feature(), plain.call.key, plain.call.shape);
  if (plain.call != specimen.call() && specimen.adopt(plain) == Specimen::Answer::passes)
    specimen.note_example(Factor::parameters,
                          fmt::format("parameters such as {}, and not the defaults",
                                      parameters_text(specimen.call())),
                          [](const Request& other) { return !has_default_parameters(other.call); });
  const FeaturesNeeded features = features_needed(specimen, Vary::dtypes);

  Study study{bare_finding(*specimen.seen().failure), specimen.needs(), features.right_dtypes,
              given, specimen.request()};
  Finding& finding = study.finding;
  if (!ended.minimal.empty()) finding = ended;
  finding.where = ended.where;
  finding.id = kWrongDistribution;
  finding.text = text;
  finding.features = features.conditions;
  finding.dtypes = features.wrong_dtypes;
  for (const Need& need : study.needs) finding.conditions.push_back(need.condition);
  return study;
}

}  // namespace conform
