#include "conformance/experiments/study.hpp"

#include <fmt/format.h>

#include "conformance/backend/request_json.hpp"
#include "conformance/backend/request_text.hpp"
#include "vectors/encoding/json.hpp"
#include "vectors/encoding/text.hpp"

namespace conform {
namespace {

// A witness has at least this many elements, if it still fails with them.
constexpr u64 kLeastWitness = 1024;
// And this many wrong ones, if a draw of kLongestWitness has them.
constexpr u64 kFewestWrong = 24;
constexpr u64 kLongestWitness = u64{1} << 17;

// Lengthens the stream by whole vectors, so that a tail stays as it is.
void lengthen(Specimen& specimen, u64 elements) {
  const Call call = specimen.call();
  const Shape axes = axes_of(call);
  if (specimen.is_costly() || specimen.request().has_far_view() || specimen.elements() == 0 ||
      specimen.elements() >= elements || !takes_key(call.op) ||
      keyed_axes_of(specimen.profile, call) == axes.size())
    return;
  const u64 more = (elements / (element_count(axes) / axes.back()) + 63) / 64 * 64;
  specimen.adopt(
      resized(specimen.profile, specimen.request(), axes.size() - 1, axes.back() + more));
}

// Cuts a long stream soon after its first wrong element, since each experiment costs its length.
void shorten(Specimen& specimen) {
  const Shape axes = axes_of(specimen.call());
  if (axes.size() != 1 || axes[0] <= kLongestWitness || !specimen.request().windows.empty()) return;
  const u64 words = draws(specimen.call().op) ? 1 : specimen.profile.key_width;
  const u64 length = (specimen.first_wrong() / words + kLeastWitness) / 64 * 64 + axes[0] % 64;
  if (length < axes[0]) specimen.adopt(resized(specimen.profile, specimen.request(), 0, length));
}

// A round number is what many faults would make of it, so the values are identified on another.
Specimen with_telling_integer(Specimen specimen) {
  const Op op = specimen.call().op;
  if (op == Op::key || op == Op::fold_in) {
    const Bounds bounds = op == Op::key ? specimen.profile.seeds : specimen.profile.fold_values;
    const Int given = number_in(specimen.call());
    for (const int bits : {64, 63, 32, 31, 24}) {
      const Int number =
          (given < 0 ? -1 : 1) * specimen.dice.within({pow2(bits - 1) + 1, pow2(bits) - 1});
      const Request other =
          with_parameters(specimen.request(), [&](Call& call) { set_number(call, number); });
      if (bounds.contain(number) && specimen.adopt(other) == Specimen::Answer::fails) break;
    }
  }
  return specimen;
}

// A narrow value has too few bits to be recognised, so the wider dtypes that fail have a say.
Identity identity_in_wider_dtypes(const Session& session, const Specimen& witness,
                                  const std::set<DType>& right_dtypes, Identity identity) {
  const Call call = witness.call();
  for (const DType dtype : {DType::f32, DType::u32}) {
    Specimen wider = witness;
    Request request = witness.request();
    request.call.dtype = dtype;
    if (identity.id == kUnrelated && draws(call.op) && width(call.dtype) < 32 &&
        !right_dtypes.contains(dtype) && wider.adopt(request) == Specimen::Answer::fails)
      identity = describe_output(session, request, wider.seen()).identity;
  }
  return identity;
}

// A signed comparison, say, adds a carry at one boundary and loses it at the next.
std::optional<std::string> text_of_each_way(const Session& session, Specimen specimen) {
  std::vector<std::string> texts;
  std::set<std::string> ids;
  for (const auto& [way, request] : std::vector(specimen.other_ways)) {
    if (specimen.adopt(request) != Specimen::Answer::fails) return std::nullopt;
    const Identity identity = describe_output(session, request, specimen.seen()).identity;
    ids.insert(identity.id);
    texts.push_back(way + ", " + identity.text);
  }
  if (ids.size() < 2) return std::nullopt;
  return fmt::format("{}", fmt::join(texts, "; "));
}

bool goes_by_words(const Specimen& specimen) {
  return specimen.kept_words == 0 && specimen.seen().failure->evidence &&
         specimen.seen().failure->difference->wrong < kFewestWrong &&
         specimen.seen().failure->difference->wrong * 8 < specimen.elements();
}

// What the first wrong elements of many keys have in common, where each draw has few.
std::optional<std::string> where_with_other_keys(const Session& session, Specimen witness,
                                                 Location& location) {
  constexpr u64 kMostSightings = 48;
  constexpr u64 kMostValuesSearched = u64{1} << 22;
  const Request given = witness.request();
  const Observation seen = witness.seen();
  const auto& difference = seen.failure->difference;
  if (!seen.failure->evidence || !draws(given.call.op) || !witness.has_other_keys() ||
      witness.kept_words != 0 || !given.windows.empty() || difference->wrong > 4 * kMostSightings ||
      difference->wrong * 16 > difference->compared)
    return std::nullopt;
  std::vector<Sighting> sightings;
  const u64 tries = std::min(2 * kMostSightings, kMostValuesSearched / witness.elements());
  for (u64 turn = 0;
       turn < tries && sightings.size() < kMostSightings && turn < 8 + 4 * sightings.size();
       ++turn) {
    if (witness.adopt(rekeyed(given, 0, witness.dice)) == Specimen::Answer::fails)
      sightings.push_back({witness.call(), witness.first_wrong()});
  }
  if (sightings.empty()) return std::nullopt;
  const Call call = given.effective_call();
  const JudgedOutput output(seen.output);
  location =
      locate_sightings({session.profile, call, output, session.description.normal}, sightings);
  if (location.phrases().empty()) return std::nullopt;
  return fmt::format("in {} draws with other keys, the first wrong element is always where {}",
                     sightings.size(), fmt::join(location.phrases(), " and "));
}

}  // namespace

Described describe_output(const Session& session, const Request& request, const Observation& seen,
                          const std::optional<Call>& earlier) {
  if (!seen.failure->evidence) return {{name(seen.failure->symptom)}};
  const Call call = request.effective_call();
  const JudgedOutput output(seen.output, request.windows);
  const Answered answered{session.profile, call, output, session.description.normal};
  // Of a long output, the part around the first wrong element.
  const u64 first = seen.failure->difference->index;
  std::vector<JudgedOutput::Piece> pieces;
  std::vector<WrongElement> wrong;
  for (const JudgedOutput::Piece& piece : output.pieces()) {
    if (piece.range.end() + kPieceSize < first || piece.range.first > first + kLongestWitness)
      continue;
    pieces.push_back(piece);
    for (const WrongElement& element : wrong_elements(answered, piece)) wrong.push_back(element);
  }
  Described described{identify(answered, request, wrong, earlier),
                      locate_wrong(answered, pieces, wrong)};
  // Positions in a part say nothing of the whole.
  if (pieces.size() < output.pieces().size() || !request.windows.empty())
    described.location = {.values = described.location.values};
  return described;
}

void set_calls(Finding& finding, const Session& session, const Call& minimal,
               const std::optional<Call>& beside) {
  const Request request{minimal, session.variant};
  finding.op = minimal.op;
  finding.minimal = json_line(request_json(request));
  finding.summary = request_text(request);
  finding.elements = whole_output(session.profile, minimal).count;
  finding.earlier = beside && *beside != minimal
                        ? json_line(request_json(Request{*beside, session.variant}))
                        : "";
}

Finding bare_finding(const Failure& failure) {
  const Request& request = *failure.sent;
  Finding finding{.op = request.call.op,
                  .minimal = json_line(request_json(request)),
                  .summary = request_text(request),
                  .outcome = failure.message,
                  .elements = failure.elements};
  if (failure.beside) finding.earlier = json_line(request_json(*failure.beside));
  if (const auto& difference = failure.difference) {
    finding.outcome =
        fmt::format("{}element {} is {}, not {}", failure.evidence ? "" : failure.message + ": ",
                    grouped(difference->index), difference->actual, difference->expected);
  }
  return finding;
}

Study study_alone(const Session& session, Specimen specimen) {
  drop_traits(specimen);
  simplify_layout(specimen);
  shorten(specimen);
  const u64 first_length = axes_of(specimen.call()).empty() ? 1 : axes_of(specimen.call()).back();
  lengthen(specimen, kLeastWitness);
  find_kept_words(specimen);
  // A fault in few values needs a long draw, or a change that has nothing to do with it may hide
  // it.
  if (goes_by_words(specimen)) {
    Specimen longer = specimen;
    lengthen(longer, kLongestWitness / 2);
    if (longer.seen().failure->difference->wrong > 2 * specimen.seen().failure->difference->wrong)
      specimen.adopt(longer.request());
  }
  shrink_parameters(specimen);
  const Specimen telling = with_telling_integer(specimen);
  const Request& witness = telling.request();
  const Observation& seen = telling.seen();

  const FeaturesNeeded features = features_needed(specimen);
  shrink_counter(specimen);
  shrink_sizes(specimen, first_length);
  shrink_key(specimen);

  Study study{
      bare_finding(*specimen.seen().failure), specimen.needs(), {}, witness, specimen.request(),
      specimen.seen().failure->message};
  Described described = describe_output(session, witness, seen);
  Identity& identity = described.identity;
  Location& location = described.location;
  identity = identity_in_wider_dtypes(session, telling, features.right_dtypes, identity);
  // Positions are of most use in the call that is printed.
  if (identity.layer == Layer::layout && identity.id != kNeverWritten &&
      identity.id != "key-view-misread" && specimen.request().call != witness.call) {
    const Identity shown = describe_output(session, specimen.request(), specimen.seen()).identity;
    identity.text = shown.id == identity.id
                        ? shown.text
                        : identity.text + " (in a larger call than the minimal one)";
  }
  // A misread fold value can give the bytes of a lost carry, until the counter is taken away.
  if (witness.call.op == Op::fold_in && identity.id.starts_with("counter-")) {
    const Identity shown = describe_output(session, specimen.request(), specimen.seen()).identity;
    if (shown.id == kMisreadParameter) identity = shown;
  }
  Finding& finding = study.finding;
  finding.id = identity.id;
  finding.text = text_of_each_way(session, specimen).value_or(identity.text);
  finding.layer = identity.layer;
  finding.features = features.conditions;
  finding.dtypes = features.wrong_dtypes;
  study.right_dtypes = features.right_dtypes;
  // Any other condition says where better than one output's positions do.
  const bool is_placed = std::ranges::any_of(study.needs, [](const Need& need) {
    return need.condition.factor != Factor::parameters && need.condition.factor != Factor::tail;
  });
  if (is_placed) location.ranges.clear();
  const std::vector<std::string> phrases = location.phrases();
  const auto& difference = seen.failure->difference;
  if (!phrases.empty()) {
    finding.where = fmt::format("in one draw of {}, only where {}", grouped(seen.failure->elements),
                                fmt::join(phrases, " and "));
  } else if (const auto where =
                 is_placed ? std::nullopt : where_with_other_keys(session, telling, location)) {
    finding.where = *where;
  } else if (study.needs.empty() && seen.failure->evidence &&
             difference->wrong * 64 < difference->compared) {
    finding.where =
        fmt::format("in one draw of {}, only {} wrong", grouped(seen.failure->elements),
                    difference->wrong == 1 ? "1 is" : grouped(difference->wrong) + " are");
  }
  if (const u64 length = stream_length_of(session.profile, specimen.call());
      finding.where.empty() && identity.id == kUnrelated && draws(witness.call.op) &&
      key_count(specimen.call()) > 1 && length > kLeastWitness &&
      specimen.first_wrong() % length == length - 1)
    finding.where = "the first wrong element is the last of its row";
  if (const auto dependence =
          identity.id == kUnrelated ? dependence_of_rows(telling) : std::nullopt)
    finding.where += (finding.where.empty() ? "" : "; ") + *dependence;
  for (const Need& need : study.needs) {
    Condition& condition = finding.conditions.emplace_back(need.condition);
    // Where the values decide, parameters are only one way to reach them.
    condition.is_example |= location.values && condition.is_tiny;
  }
  const bool goes_by_position =
      is_placed || !phrases.empty() || std::ranges::any_of(study.needs, [](const Need& need) {
        return need.condition.factor == Factor::tail;
      });
  if (seen.failure->evidence && (location.values || !goes_by_position))
    study.wrong_share =
        static_cast<double>(difference->wrong) / static_cast<double>(difference->compared);
  return study;
}

}  // namespace conform
