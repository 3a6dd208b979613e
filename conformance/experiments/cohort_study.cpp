#include "conformance/experiments/cohort_study.hpp"

#include <fmt/format.h>

#include <numeric>

#include "conformance/compare/dependence.hpp"
#include "conformance/compare/draw_laws.hpp"
#include "conformance/diagnosis/pair_identity.hpp"
#include "conformance/experiments/study.hpp"
#include "vectors/inputs/parameters.hpp"

namespace conform {
namespace {

// A case has already failed, so a part of it needs less evidence.
constexpr double kChanceOfAPart = 1e-6;
constexpr double kChanceOfADoubt = 0.01;
constexpr u64 kLongPair = 8192;
// Of another cohort, where each takes a call.
constexpr u64 kMostKeysDrawn = 1024;

// The pairs that are looked at: these elements of the first keys, against those `gap` keys later.
struct Part {
  u64 keys = 0;
  u64 gap = 0;  // 0 for the distribution of single values
  std::vector<u64> elements;
};

class CohortValues {
 public:
  CohortValues(const Session& session, Cohort cohort)
      : cohort_(std::move(cohort)),
        blank_(sampler_call(cohort_.sampler, {}, {}), session.description.unit_interval,
               Census::Focus::whole),
        ranks_(blank_.ranks(cohort_.values)) {}

  [[nodiscard]] std::optional<std::string> breach(const Part& part,
                                                  double chance = kChanceOfAPart) const {
    std::vector<Count> counts;
    if (part.gap == 0) {
      Census census = blank_;
      Array values(cohort_.values.dtype, {part.keys * part.elements.size()});
      u64 filled = 0;
      for_each_pair(part, [&](u64 at, u64 /*same*/) { values.set(filled++, cohort_.values[at]); });
      census.add(values);
      counts = census.counts();
      // Elements that are each wrong in their own way can be right together.
      for (size_t at = 0; part.elements.size() > 1 && part.keys > 2 && at < part.elements.size();
           ++at) {
        if (auto alone = breach({part.keys, 0, {part.elements[at]}})) return alone;
      }
    } else {
      Pairs pairs;
      for_each_pair(part, [&](u64 one, u64 other) { pairs.add(ranks_[one], ranks_[other]); });
      pairs.append_counts("they", counts);
    }
    return implausible(counts, chance);
  }

  [[nodiscard]] std::string identity(const Part& part) const {
    std::vector<ValuePair> pairs;
    for_each_pair(part, [&](u64 one, u64 other) {
      pairs.push_back({share(one), share(other), cohort_.values[one] == cohort_.values[other]});
    });
    return part.gap == 0 ? "" : identify_pairs(pairs);
  }

 private:
  [[nodiscard]] double share(u64 at) const {
    // A uniform is its own share, and a finer one than its rank, unless it is out of range.
    if (cohort_.sampler.op == Op::uniform) {
      const double value = float_value(cohort_.values.dtype, cohort_.values[at]);
      if (0 <= value && value <= 1) return value;
    }
    return ranks_[at] / 256.0;
  }

  // No key is in two pairs.
  void for_each_pair(const Part& part, const std::function<void(u64, u64)>& visit) const {
    for (u64 key = 0; key + part.gap < part.keys; ++key) {
      if (part.gap > 0 && key / part.gap % 2 == 1) continue;
      for (const u64 element : part.elements)
        visit(key * cohort_.length + element, (key + part.gap) * cohort_.length + element);
    }
  }

  Cohort cohort_;
  Census blank_;
  std::vector<u8> ranks_;
};

class CohortStudy {
 public:
  CohortStudy(Lab& lab, const Cohort& cohort)
      : lab_(lab), cohort_(cohort), values_(lab.session, cohort) {}

  std::optional<Finding> carry_out() {
    if (!find_part()) return std::nullopt;
    const Part whole = part_;
    part_.keys = static_cast<u64>(least_failing(part_.gap, whole.keys, [&](Int keys) {
      return values_.breach({static_cast<u64>(keys), part_.gap, part_.elements}).has_value();
    }));
    const std::string identity = values_.identity(whole);
    are_strangers_alike_ = is_one_pair() && shows_in_strangers();
    finding_.id = id();
    finding_.text =
        fmt::format("in {}, {}{}{}", name(cohort_.sampler), subject(),
                    failing_gaps_.size() > 1 ? fmt::format("; {} apart, ", part_.gap) : ": ",
                    identity.empty() ? values_.breach(whole).value() : identity);
    finding_.outcome =
        fmt::format("among {}, {}", counted(part_.keys, "key"), values_.breach(part_).value());
    set_calls(finding_, lab_.session, draw_of(part_.gap, part_.elements.back() + 1),
              part_.gap > 0 ? std::optional(draw_of(0, part_.elements.back() + 1)) : std::nullopt);
    note_elements();
    note_samplers();
    if (cohort_.kind == Cohort::Kind::seeds && cohort_.number == 0) note_small_seeds();
    return std::move(finding_);
  }

 private:
  [[nodiscard]] bool is_one_pair() const { return cohort_.size() == 2; }
  [[nodiscard]] Array key(u64 number) const {
    const u64 words = lab_.session.profile.key_width;
    return cohort_.keys.slice({number * words, words});
  }
  [[nodiscard]] Call draw_of(u64 number, u64 length) const {
    return sampler_call(cohort_.sampler, key(number), {length});
  }

  // The elements that show it by themselves, or all of them if the rest do so together.
  [[nodiscard]] Part part_at(u64 gap, bool pools) const {
    Part part{cohort_.size(), gap};
    Part rest = part;
    for (u64 element = 0; element < cohort_.length; ++element)
      (!is_one_pair() && values_.breach({part.keys, gap, {element}}) ? part : rest)
          .elements.push_back(element);
    // A weak fault shows in some elements by chance, and in the rest together.
    if ((pools || !part.elements.empty()) && !rest.elements.empty() &&
        values_.breach(rest, part.elements.empty() ? kChanceOfAPart : kChanceOfADoubt)) {
      part.elements.resize(cohort_.length);
      std::iota(part.elements.begin(), part.elements.end(), 0);
    }
    if (!part.elements.empty() && !values_.breach(part)) part.elements.clear();
    return part;
  }

  // The part is that of the least gap.
  bool find_gaps(bool pools) {
    tried_gaps_ = 0;
    for (u64 gap = 1; 2 * gap <= (cohort_.kind == Cohort::Kind::generations ? 2 : cohort_.size());
         gap += gap < 8 ? 1 : gap, ++tried_gaps_) {
      const Part part = part_at(gap, pools);
      if (part.elements.empty()) continue;
      if (failing_gaps_.empty()) part_ = part;
      failing_gaps_.push_back(gap);
    }
    return !failing_gaps_.empty();
  }

  // Elements that are distributed in different ways seem to depend on each other when they are
  // pooled, so that is tried last.
  bool find_part() {
    return find_gaps(is_one_pair()) || !(part_ = part_at(0, true)).elements.empty() ||
           find_gaps(true);
  }

  // A sampler that is wrong by the place of an element makes any two draws go together.
  bool shows_in_strangers() {
    const Array& spare = lab_.spare_keys();
    const u64 words = 2 * lab_.session.profile.key_width;
    return spare.size() >= words &&
           shows_in(cohort_.sampler, spare.slice({0, words}), false).value_or(false);
  }

  [[nodiscard]] const char* id() const {
    if (part_.gap == 0) return kWrongDistribution;
    if (is_one_pair()) return are_strangers_alike_ ? kDependentStrangers : kDependentStreams;
    return cohort_.kind == Cohort::Kind::seeds ? kDependentSeeds : kDependentChildren;
  }

  [[nodiscard]] std::string subject() const {
    if (are_strangers_alike_) return "the draws of any two keys go together, element by element";
    if (part_.gap == 0)
      return fmt::format("the first values of {} do not have their distribution",
                         cohort_.kind == Cohort::Kind::seeds ? "successive seeds" : "many keys");
    if (cohort_.kind == Cohort::Kind::generations)
      return fmt::format("the values of split(key, 2)[{}] depend on those of key",
                         decimal(cohort_.number));
    if (is_one_pair())
      return fmt::format(
          "the streams of two siblings {} apart depend on each other, element by element",
          decimal(cohort_.number));
    const std::span shown =
        std::span(failing_gaps_).first(std::min<size_t>(failing_gaps_.size(), 4));
    return fmt::format(
        "the values of {} depend on each other {}",
        cohort_.kind == Cohort::Kind::seeds ? "nearby seeds" : "siblings",
        failing_gaps_.size() == tried_gaps_
            ? "at every distance that was tried"
            : fmt::format("at a distance of {}{}", fmt::join(shown, " or "),
                          shown.size() < failing_gaps_.size() ? ", and at some greater ones" : ""));
  }

  // Either it is in a few elements of each draw, or two long draws show it by themselves.
  void note_elements() {
    if (part_.elements.size() < cohort_.length) {
      finding_.conditions.push_back(
          {Factor::values, fmt::format("element {} of each draw, among the first {}",
                                       fmt::join(part_.elements, " or "), cohort_.length)});
    }
    const auto breach_of = [&](u64 length) -> std::optional<std::string> {
      auto one = lab_.draw({draw_of(0, length)});
      const auto other = lab_.draw({draw_of(part_.gap, length)});
      if (!one || !other) return std::nullopt;
      one->append(*other);
      Part pair{2, 1, std::vector<u64>(length)};
      std::iota(pair.elements.begin(), pair.elements.end(), 0);
      return CohortValues(lab_.session,
                          {.sampler = cohort_.sampler, .values = *one, .length = length})
          .breach(pair);
    };
    if (part_.gap == 0 || !finding_.conditions.empty()) return;
    for (u64 length = 16; length <= kLongPair; length *= 2) {
      const auto breach = breach_of(length);
      if (!breach) continue;
      set_calls(finding_, lab_.session, draw_of(part_.gap, length), draw_of(0, length));
      finding_.outcome = "element by element, " + *breach;
      return;
    }
  }

  // So many keys are enough to say that another cohort does not show it, or else this is 0.
  [[nodiscard]] u64 keys_to_pass(u64 most) const {
    if (is_one_pair()) return 2;
    const u64 keys = std::min({4 * part_.keys, cohort_.size(), most});
    return keys < 3 * part_.keys ? 0 : keys;
  }

  // Whether the same part shows it with these keys, one after another, and this sampler.
  std::optional<bool> shows_in(Feature sampler, const Array& keys, bool or_distribution = true) {
    const Profile& profile = lab_.session.profile;
    const u64 count = keys.size() / profile.key_width;
    const u64 rows = lab_.session.description.batches ? count : 1;
    Cohort other{.sampler = sampler, .length = cohort_.length};
    Request request{sampler_call(sampler, key(0), {other.length})};
    if (rows > 1) request = regrouped(profile, request, 0, rows, other.length);
    for (u64 first = 0; first < count; first += rows) {
      request.call.key.bytes =
          keys.slice({first * profile.key_width, rows * profile.key_width}).bytes;
      const auto draw = lab_.draw(request);
      if (!draw) return std::nullopt;
      other.values.dtype = draw->dtype;
      other.values.append(*draw);
    }
    // Values that all lie close together show no dependence, and are no better for that.
    const CohortValues values(lab_.session, other);
    return values.breach({count, part_.gap, part_.elements}) ||
           (or_distribution && values.breach({count, 0, part_.elements}));
  }

  // Raw bits say whether the keys are at fault, or one sampler.
  void note_samplers() {
    const Feature bits{Op::bits, DType::u32};
    const Description& backend = lab_.session.description;
    const u64 keys = keys_to_pass(backend.batches ? cohort_.size() : kMostKeysDrawn);
    if (cohort_.sampler == bits || !backend.features.contains(bits) || keys == 0) return;
    if (const auto shows =
            shows_in(bits, cohort_.keys.slice({0, keys * lab_.session.profile.key_width})))
      finding_.where =
          fmt::format("it {} in {}", *shows ? "also shows" : "does not show", name(bits));
  }

  void note_small_seeds() {
    constexpr Int kLargeSeed = 0x2b5d3400;
    Array keys(cohort_.keys.dtype, {0});
    for (u64 number = 0; number < keys_to_pass(kMostKeysDrawn); ++number) {
      const auto made = lab_.draw({key_call(kLargeSeed + number)});
      if (!made) return;
      keys.append(*made);
    }
    if (keys.size() > 0 && !shows_in(cohort_.sampler, keys).value_or(true))
      finding_.conditions.push_back(
          {Factor::parameters,
           fmt::format("seeds such as those from 0, and not from {}", amount_text(kLargeSeed)),
           true});
  }

  Lab& lab_;
  const Cohort& cohort_;
  CohortValues values_;
  Part part_;
  std::vector<u64> failing_gaps_;
  size_t tried_gaps_ = 0;
  bool are_strangers_alike_ = false;
  Finding finding_;
};

}  // namespace

std::optional<Finding> study_cohort(Lab& lab, const Cohort& cohort) {
  return CohortStudy(lab, cohort).carry_out();
}

}  // namespace conform
