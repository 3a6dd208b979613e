#include "conformance/experiments/clashes.hpp"

#include <fmt/format.h>

#include "conformance/backend/request_json.hpp"
#include "conformance/backend/request_text.hpp"
#include "conformance/diagnosis/narrowings.hpp"
#include "conformance/experiments/lineages.hpp"
#include "conformance/experiments/shared_streams.hpp"
#include "conformance/experiments/specimen.hpp"
#include "vectors/encoding/json.hpp"
#include "vectors/encoding/text.hpp"
#include "vectors/inputs/parameters.hpp"

namespace conform {
namespace {

constexpr size_t kMostClashStudies = 6;
// A narrowing must foretell so many clashes of other numbers.
constexpr int kClashesForetold = 6;

constexpr Int kSomeChild = 257;

struct StudiedClash {
  std::shared_ptr<Finding> finding;
  std::optional<Narrowing> narrowing;
  Depth depth = Depth::key;
  std::set<Feature> right_samplers;

  [[nodiscard]] bool could_explain(const Failure& failed) const {
    const Clash& clash = *failed.clash;
    return failed.sent->call.op == finding->op &&
           !(clash.sampler && right_samplers.contains(*clash.sampler)) &&
           (!narrowing ||
            narrowing->of(clash.number) == narrowing->of(number_in(failed.sent->call)));
  }
};

class ClashStudy {
 public:
  ClashStudy(Lab& lab, const Failure& failed)
      : lab_(lab),
        request_(*failed.sent),
        clash_(*failed.clash),
        noun_(request_.call.op == Op::key ? "seed" : "fold value"),
        bits_(request_.call.op == Op::key ? lab.session.description.seed_bits : 32),
        one_(clash_.number),
        other_(number_in(request_.call)) {}

  // It takes few requests. Where the draws are not equal, the case has seen them overlap.
  Depth find_depth() {
    if (std::exchange(has_depth_, true)) return depth_;
    for (const Depth depth : {Depth::key, Depth::stream}) {
      depth_ = depth;
      if (clash(one_, other_).value_or(false)) return depth_;
    }
    return depth_ = Depth::stretch;
  }

  std::optional<StudiedClash> carry_out() {
    find_depth();
    return clash(one_, other_).value_or(false) ? std::optional(study()) : std::nullopt;
  }

 private:
  [[nodiscard]] Request request_for(Int number) const {
    Request request = request_;
    set_number(request.call, number);
    return request;
  }

  std::optional<Array> key_of(Int number) {
    if (!lab_.can_ask(request_for(number))) return std::nullopt;
    if (!keys_.contains(number)) {
      Observation seen =
          lab_.try_out(request_for(number), [](Probe& probe, const Request& sent, Array& key) {
            key = probe.get_unless_refused(sent).value_or(Array());
          });
      keys_[number] = seen.output.size() > 0 ? std::optional(std::move(seen.output)) : std::nullopt;
    }
    return keys_[number];
  }

  // Of numbers whose keys have been made.
  std::optional<bool> have_one_stream(Int one, Int other, Feature sampler) {
    const Shape shape{std::min(clash_.length, kTellingLength)};
    return have_equal_draws(lab_, sampler_call(sampler, key_of(one).value(), shape),
                            sampler_call(sampler, key_of(other).value(), shape));
  }

  std::optional<std::pair<u64, u64>> overlap(Int one, Int other, Feature sampler) {
    const auto first = key_of(one);
    const auto second = key_of(other);
    if (!first || !second) return std::nullopt;
    return shared_stretch(lab_, sampler_call(sampler, *first, {clash_.length}),
                          sampler_call(sampler, *second, {clash_.length}));
  }

  // Empty if the backend refuses one of the numbers, or cannot be asked.
  std::optional<bool> clash(Int one, Int other) {
    const auto first = key_of(one);
    const auto second = key_of(other);
    if (!first || !second || one == other) return std::nullopt;
    if (depth_ == Depth::key || !clash_.sampler) return *first == *second;
    if (depth_ == Depth::stream) return have_one_stream(one, other, *clash_.sampler);
    return overlap(one, other, *clash_.sampler).has_value();
  }

  bool adopt(Int one, Int other) {
    if (!clash(one, other).value_or(false)) return false;
    std::tie(one_, other_) = std::pair(one, other);
    return true;
  }

  // Where numbers are signed, the top bit cannot be set, and goes with the one below it.
  u64 ignored_bits(Int base) {
    u64 ignored = 0;
    bool is_ignored = false;
    for (int bit = 0; bit < bits_; ++bit) {
      is_ignored = clash(base, base ^ pow2(bit)).value_or(is_ignored && bit + 1 == bits_);
      ignored |= u64{is_ignored} << bit;
    }
    return ignored;
  }

  // On numbers of every width, and of the signs that the clash has.
  bool foretells(const Narrowing& narrowing) {
    int foretold = 0;
    for (int turn = 0; turn < 8 * kClashesForetold; ++turn) {
      const int width = std::min(bits_, 63) - turn % 8 * (bits_ / 8);
      const Int sign = std::min(one_, other_) < 0 && turn / 8 % 2 == 0 ? -1 : 1;
      const Int number = sign * dice_.within({pow2(width - 1), pow2(width) - 1});
      const auto holds = clash(number, narrowing.of(number));
      if (!holds.value_or(true)) return false;
      foretold += holds ? 1 : 0;
    }
    return foretold >= kClashesForetold;
  }

  void shrink_by(const Narrowing& narrowing) {
    for (int bit = 0; bit < bits_; ++bit) {
      for (const Int number : {pow2(bit), pow2(bit) + 1, -pow2(bit)}) {
        if ((number > 0 || std::min(one_, other_) < 0) && adopt(narrowing.of(number), number))
          return;
      }
    }
    if (!adopt(narrowing.of(one_), one_)) adopt(narrowing.of(other_), other_);
  }

  void shrink_pair() {
    if (one_ > other_) std::swap(one_, other_);
    if (one_ < 0 || (other_ > 1 && adopt(0, 1)) || (one_ > 0 && adopt(0, other_ - one_))) return;
    for (int bit = bits_; depth_ != Depth::stretch && bit-- > 0;) {
      if ((one_ & other_ & pow2(bit)) != 0) adopt(one_ ^ pow2(bit), other_ ^ pow2(bit));
    }
  }

  // Whether the fold with this value is that child of a split.
  bool is_child(Int value) {
    constexpr Int kMostChildren = Int{1} << 17;
    if (request_.call.op != Op::fold_in || value < 0 || value >= kMostChildren) return false;
    const Derivation child = with_number({split_call({}, 2)}, value);
    return KeyMaker(lab_).key_of({request_.call.key, {child}}) == key_of(value);
  }

  [[nodiscard]] std::string pair_text() const {
    return fmt::format("the {}s {} and {}", noun_, amount_text(one_), amount_text(other_));
  }

  bool is_apart_in(Feature sampler) {
    const u64 unanswered = lab_.unanswered();
    return lab_.session.description.features.contains(sampler) && !overlap(one_, other_, sampler) &&
           lab_.unanswered() == unanswered;
  }

  std::string overlap_text() {
    const auto at = overlap(one_, other_, *clash_.sampler);
    if (!at) return pair_text() + " share a stretch of their streams";
    shared_from_ = std::max(at->first, at->second);
    const Int elsewhere = dice_.below(u64{1} << 29) * Int{2};
    return fmt::format(
        "streams overlap: in {6}, the {0} {1} gives from element {2} what the {0} {3} gives from "
        "element "
        "{4}{5}",
        noun_, amount_text(other_), grouped(at->second), amount_text(one_), grouped(at->first),
        overlap(one_ + elsewhere, other_ + elsewhere, *clash_.sampler) == at
            ? fmt::format(", and so do other {}s that are {} apart", noun_,
                          amount_text(other_ - one_))
            : "",
        name(*clash_.sampler));
  }

  // The keys differ, so the fault is in what reads them.
  std::string stream_text(StudiedClash& studied) {
    const Feature own = *clash_.sampler;
    std::set wrong{own};
    bool are_all_wrong = true;
    for (const Feature sampler : lab_.session.description.features) {
      if (!draws(sampler.op) || sampler == own) continue;
      const auto is_same = have_one_stream(one_, other_, sampler);
      are_all_wrong &= is_same.value_or(false);
      if (is_same) (*is_same ? wrong : studied.right_samplers).insert(sampler);
    }
    const std::string samplers = features_text(wrong, studied.right_samplers);
    if (!studied.right_samplers.empty()) studied.finding->features = {"the operation " + samplers};
    std::vector<u64> words;
    const Array first = key_of(one_).value();
    const Array second = key_of(other_).value();
    for (u64 word = 0; word < first.size(); ++word) {
      if (first[word] != second[word]) words.push_back(word);
    }
    return fmt::format(
        "{} give keys that differ in word {}, and yet the same values from {}", pair_text(),
        fmt::join(words, " and "),
        are_all_wrong && wrong.begin()->op != wrong.rbegin()->op ? "every sampler" : samplers);
  }

  // The one whose reply shows the clash: that which makes the key, or a draw from that key.
  Request shown_request(Int number) {
    constexpr u64 kShown = 8;
    if (depth_ == Depth::key) return request_for(number);
    return {sampler_call(*clash_.sampler, key_of(number).value(), {shared_from_ + kShown}),
            request_.variant};
  }

  StudiedClash study() {
    StudiedClash studied{std::make_shared<Finding>()};
    if (depth_ != Depth::stretch) {
      for (Narrowing& narrowing :
           narrowings_of(noun_, one_, other_, ignored_bits(dice_.below(u64{1} << 31)), bits_)) {
        if (!studied.narrowing && foretells(narrowing)) studied.narrowing = std::move(narrowing);
      }
    }
    studied.narrowing ? shrink_by(*studied.narrowing) : shrink_pair();
    if (depth_ == Depth::stream && key_of(one_) == key_of(other_)) depth_ = Depth::key;

    const bool are_children = is_child(one_) && is_child(other_);
    // Folds that clash by no rule may be too far out to be children, and still be made as those
    // are.
    const bool is_like_split = !studied.narrowing && is_child(kSomeChild);
    studied.depth = depth_;
    Finding& finding = *studied.finding;
    finding.op = request_.call.op;
    finding.id = fmt::format("{}-{}",
                             finding.op == Op::key           ? kOfSeeds
                             : are_children || is_like_split ? kOfChildren
                                                             : kOfFolds,
                             studied.narrowing          ? studied.narrowing->id
                             : depth_ == Depth::stretch ? kOverlap
                                                        : kClash);
    finding.outcome = depth_ == Depth::key      ? pair_text() + " give the same key"
                      : depth_ == Depth::stream ? stream_text(studied)
                                                : overlap_text();
    finding.text = finding.outcome;
    if (studied.narrowing) {
      finding.text = studied.narrowing->text + ": " + finding.text;
    } else if (depth_ != Depth::stretch) {
      const u64 ignored = one_ < 0 ? 0 : ignored_bits(one_);
      finding.text += std::popcount(ignored) > 1 ? fmt::format(
                                                       "; so does a change to any one of bits {2} "
                                                       "of the {0} {1}, though not of every {0}",
                                                       noun_, amount_text(one_), bits_text(ignored))
                                                 : "; no rule was found for which others do";
    }
    if (depth_ == Depth::stretch && clash_.sampler->op != Op::uniform &&
        is_apart_in({Op::uniform, DType::f32}))
      finding.text += ", but not in uniform-f32";
    if (!studied.narrowing && depth_ != Depth::stretch && other_ > 2 && !clash(0, 1).value_or(true))
      finding.conditions = {{Factor::parameters, noun_ + "s such as these, and not 0 and 1", true}};
    if (are_children) finding.text += "; split gives these same keys";
    if (depth_ == Depth::key) finding.layer = Layer::key_derivation;
    finding.earlier = json_line(request_json(shown_request(one_)));
    finding.minimal = json_line(request_json(shown_request(other_)));
    finding.summary = request_text(shown_request(other_));
    return studied;
  }

  Lab& lab_;
  Request request_;
  Clash clash_;
  std::string noun_;
  int bits_;
  Int one_;
  Int other_;
  Depth depth_ = Depth::key;
  bool has_depth_ = false;
  u64 shared_from_ = 0;  // the later of the indices at which a shared stretch begins
  Dice dice_{"experiments", 0};
  std::map<Int, std::optional<Array>> keys_;
};

}  // namespace

void investigate_clashes(Lab& lab, RunResult& run) {
  std::vector<Failure*> open;
  for (CaseResult& result : run.cases) {
    if (is_failure(result.outcome) && result.failure->clash) open.push_back(&*result.failure);
  }
  std::ranges::stable_sort(open, {}, [](const Failure* one) { return one->clash->length; });
  std::vector<StudiedClash> known;
  size_t studies = 0;
  for (Failure* failed : open) {
    ClashStudy study(lab, *failed);
    // A pair with no rule says nothing of the next, so that is studied too while there are studies.
    const auto found = std::ranges::find_if(known, [&](const StudiedClash& one) {
      return one.could_explain(*failed) &&
             (one.narrowing || ((one.depth == Depth::stretch || studies >= kMostClashStudies) &&
                                study.find_depth() == one.depth));
    });
    if (found != known.end()) {
      failed->finding = found->finding;
    } else if (auto studied = ++studies <= kMostClashStudies ? study.carry_out() : std::nullopt) {
      failed->finding = known.emplace_back(std::move(*studied)).finding;
    }
  }
}

}  // namespace conform
