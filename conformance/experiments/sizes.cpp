// Which batch, rank and sizes a failure needs.
#include <fmt/format.h>

#include "conformance/experiments/specimen.hpp"
#include "vectors/encoding/text.hpp"

namespace conform {
namespace {

using Answer = Specimen::Answer;

constexpr u64 kLongestVector = 32;
constexpr u64 kLongestScanned = 4096;

bool has_shared_keys(const Profile& profile, const Call& call) {
  return element_count(axes_of(call)) > key_count(call) * stream_length_of(profile, call);
}

// For another shape: the same offset, and every other element if the view was not contiguous.
std::optional<View> plain_view(const std::optional<View>& view, const Shape& from,
                               const Shape& to) {
  if (!view) return std::nullopt;
  const u64 step = view->strides == View::contiguous(from).strides ? 1 : 2;
  View plain{view->offset + step * element_count(to) + kViewMargin, view->offset,
             View::contiguous(to).strides};
  for (u64& stride : plain.strides) stride *= step;
  return plain;
}

void drop_axes_of_one(Specimen& specimen) {
  if (Request single = specimen.request(); draws(single.call.op) && key_count(single.call) == 1 &&
                                           !single.key_view && !single.replay &&
                                           single.call.key.shape.size() > 1) {
    single.call.key.shape = {single.call.key.size()};
    specimen.adopt(single);
  }
  for (size_t axis = axes_of(specimen.call()).size(); axis-- > 0;) {
    const Shape axes = axes_of(specimen.call());
    // One axis stays for the stream, so that other lengths can be tried.
    const bool is_only_stream_axis =
        axis + 1 == axes.size() && keyed_axes_of(specimen.profile, specimen.call()) == axis;
    if (axes[axis] == 1 && !is_only_stream_axis &&
        (specimen.call().op != Op::split || axis + 1 < axes.size()))
      specimen.adopt(without_axis(specimen.request(), axis));
  }
}

// Where few values are wrong, a short output may need another key in order to have one.
bool fails_at_size(Specimen& specimen, size_t axis, u64 size) {
  constexpr u64 kShort = 256;
  const auto& difference = specimen.seen().failure->difference;
  const bool is_sparse =
      specimen.seen().failure->evidence && difference->wrong * 2 < difference->compared;
  const Request other = resized(specimen.profile, specimen.request(), axis, size);
  const int keys =
      is_sparse && specimen.has_other_keys() && element_count(axes_of(other.call)) <= kShort ? 3
                                                                                             : 0;
  Answer answer = specimen.adopt(other);
  for (int turn = 0; turn < keys && answer == Answer::passes; ++turn)
    answer = specimen.adopt(rekeyed(other, specimen.kept_words, specimen.dice));
  return answer == Answer::fails;
}

void shrink_axis(Specimen& specimen, size_t axis) {
  const Shape axes = axes_of(specimen.call());
  const auto size = [&] { return axes_of(specimen.call())[axis]; };
  const auto fails_at = [&](Int tried) {
    return fails_at_size(specimen, axis, static_cast<u64>(tried));
  };
  if (axes[axis] < 2 || fails_at(1)) return;
  // The output often need go no further than its first wrong element.
  const u64 words = draws(specimen.call().op) ? 1 : specimen.profile.key_width;
  const u64 reach = specimen.first_wrong() / words /
                        std::max<u64>(element_count(std::span(axes).subspan(axis + 1)), 1) %
                        axes[axis] +
                    1;
  if (reach > 1 && reach < axes[axis]) fails_at(reach);
  // A fault in a tail shows only at some lengths, so whole vectors come off first.
  constexpr u64 kWidest = 64;
  const u64 tail = (size() - 1) % kWidest + 1;
  if (size() > kWidest && fails_at(size() - kWidest) && size() > tail && !fails_at(tail))
    least_failing(0, (size() - tail) / kWidest,
                  [&](Int vectors) { return fails_at(vectors * kWidest + tail); });
  for (u64 step = kWidest / 2; step > 0; step /= 2) {
    if (size() > step) fails_at(size() - step);
  }
  // Or it may fail at some lengths only, with far shorter ones still to find.
  for (u64 tried = 2; tried < std::min(size(), kWidest) && !fails_at(tried);)
    tried += tried / 4 + 1;
}

// The one axis of these that is not 1, or the last if all are.
std::optional<size_t> only_axis(const Shape& axes, size_t first, size_t end) {
  std::optional<size_t> found;
  for (size_t axis = first; axis < end; ++axis) {
    if (axes[axis] != 1 && std::exchange(found, axis)) return std::nullopt;
  }
  return found || first == end ? found : end - 1;
}

// Notes at which of the next lengths it fails, if that is not at all of them. True if the shortest
// needs no further word.
bool note_lengths(Specimen& specimen, size_t axis, const std::string& length_is) {
  const Profile& profile = specimen.profile;
  const u64 least = axes_of(specimen.call())[axis];
  const auto at = [&](u64 length) { return resized(profile, specimen.request(), axis, length); };
  // A few lengths show whether all need to be tried.
  const u64 whole_vectors = (least / 64 + 1) * 64;
  std::optional<u64> passing;
  for (const u64 length : {whole_vectors, least + 1, whole_vectors + 3}) {
    if (!passing && specimen.test(at(length)) == Answer::passes) passing = length;
  }
  if (!passing || !specimen.tells_apart(at(*passing))) return false;

  std::vector<bool> fails{true};
  const auto has_period = [&](u64 period) {
    return std::count(fails.begin(), fails.end(), false) > 0 &&
           std::equal(fails.begin() + static_cast<std::ptrdiff_t>(period), fails.end(),
                      fails.begin());
  };
  // Twice the longest vector, or half that if the answer is plain by then.
  while (fails.size() <= 2 * kLongestVector &&
         (fails.size() != kLongestVector + 1 || !has_period(kLongestVector / 2))) {
    const Answer answer = specimen.test(at(least + fails.size()));
    if (answer == Answer::unknown) return false;
    fails.push_back(answer == Answer::fails);
  }
  const auto note = [&](const std::string& text, const std::function<bool(u64)>& is_met) {
    specimen.note(Factor::tail, length_is + text, [&profile, is_met](const Request& other) {
      return is_met(stream_length_of(profile, other.call));
    });
  };
  const auto failing = static_cast<u64>(std::count(fails.begin(), fails.end(), true));
  for (u64 period = 2; 2 * period < fails.size(); period *= 2) {
    if (!has_period(period)) continue;
    std::set<u64> residues;
    for (u64 i = 0; i < period; ++i) {
      if (fails[i]) residues.insert((least + i) % period);
    }
    note(residues.size() + 1 == period && !residues.contains(0)
             ? fmt::format("not a multiple of {}", period)
         : residues == std::set<u64>{0}
             ? fmt::format("a multiple of {}", period)
             : fmt::format("{} modulo {}", fmt::join(residues, " or "), period),
         [=](u64 length) { return residues.contains(length % period); });
    return least <= period;
  }
  if (failing < fails.size() && std::is_partitioned(fails.begin(), fails.end(), std::identity()) &&
      specimen.test(at(least + 64)) == Answer::passes &&
      specimen.test(at(least + 1024)) == Answer::passes) {
    note(failing == 1 ? grouped(least) : fmt::format("from {} to {}", least, least + failing - 1),
         [](u64) { return true; });
    return true;
  }
  specimen.note_example(Factor::tail,
                        fmt::format("{}such as {}, and not such as {}", length_is, least, *passing),
                        [](const Request&) { return true; });
  return false;
}

void note_length(Specimen& specimen) {
  const Profile& profile = specimen.profile;
  const Call call = specimen.call();
  const Shape axes = axes_of(call);
  const auto axis = only_axis(axes, keyed_axes_of(profile, call), axes.size());
  if (!axis) return;
  const u64 length = axes[*axis];
  const bool is_batched = key_count(call) > 1;
  if (length <= kLongestScanned && !specimen.is_costly() &&
      note_lengths(specimen, *axis,
                   call.op == Op::split ? "a number of children that is "
                   : is_batched         ? "a row length that is "
                                        : "a length that is "))
    return;
  // One element has no strides to speak of.
  if (length < 2 ||
      (length == 2 && (specimen.request().out_view || axes.size() > 1) && !is_batched))
    return;
  const Request shorter = resized(profile, specimen.request(), *axis, length - 1);
  if (specimen.test(shorter) != Answer::passes || !specimen.tells_apart(shorter)) return;
  // With one key, the limit may as well be on the whole output.
  specimen.note(Factor::size,
                fmt::format("{} {} or more{}", amount_text(length),
                            call.op == Op::split ? "children" : "elements",
                            is_batched ? " for each key" : ""),
                [&profile, length, is_batched](const Request& other) {
                  return (is_batched ? stream_length_of(profile, other.call)
                                     : element_count(axes_of(other.call))) >= length;
                });
}

void note_keys(Specimen& specimen) {
  const Profile& profile = specimen.profile;
  const Call call = specimen.call();
  if (call.batch_shape().empty()) return;
  if (has_shared_keys(profile, call)) {
    specimen.note(
        Factor::keys, "a key that is shared along an axis",
        [&profile](const Request& other) { return has_shared_keys(profile, other.call); });
    return;
  }
  const u64 keys = key_count(call);
  const Shape axes = axes_of(call);
  if (const auto axis = only_axis(axes, 0, keyed_axes_of(profile, call)); axis && keys > 1) {
    const Request fewer = resized(profile, specimen.request(), *axis, keys - 1);
    if (specimen.test(fewer) == Answer::passes && specimen.tells_apart(fewer))
      specimen.note(Factor::keys, amount_text(keys) + " keys or more",
                    [keys](const Request& other) { return key_count(other.call) >= keys; });
    return;
  }
  if (specimen.request().key_view || specimen.request().out_view) return;
  const Request single = regrouped(profile, specimen.request(), specimen.first_wrong(), {},
                                   stream_length_of(profile, call));
  if (specimen.test(single) == Answer::passes)
    specimen.note(Factor::keys, "a batch of keys",
                  [](const Request& other) { return !other.call.batch_shape().empty(); });
}

void note_rank(Specimen& specimen) {
  const Call call = specimen.call();
  const size_t rank = axes_of(call).size();
  // A batch with a stream takes two by itself.
  const size_t usual = call.batch_shape().empty() || call.op == Op::fold_in ? 1 : 2;
  const Shape axes = axes_of(call);
  if (rank > usual + 1 && std::ranges::count(axes, 1) == 0) {
    // No axis could be taken out by itself, so it may be their sizes that matter.
    specimen.note_example(Factor::rank, fmt::format("a shape such as [{}]", fmt::join(axes, ",")),
                          [=](const Request& other) { return axes_of(other.call).size() > usual; });
  } else if (rank > usual)
    specimen.note(Factor::rank, fmt::format("{} dimensions or more", rank),
                  [rank](const Request& other) { return axes_of(other.call).size() >= rank; });
  if (rank == 0 && draws(call.op) && !specimen.request().out_view && !specimen.request().key_view &&
      specimen.adopt(regrouped(specimen.profile, specimen.request(), 0, {}, 1)) == Answer::passes)
    specimen.note(Factor::rank, "a scalar output",
                  [](const Request& other) { return other.call.shape.empty(); });
}

void note_emptiness(Specimen& specimen) {
  Request filled = specimen.request();
  for (size_t axis = 0; axis < axes_of(filled.call).size(); ++axis) {
    if (axes_of(filled.call)[axis] == 0) filled = resized(specimen.profile, filled, axis, 1);
  }
  // Keys that were none can be made up only where there is an oracle.
  if (!specimen.profile.has_oracle() && key_count(specimen.call()) == 0) return;
  if (specimen.adopt(filled) == Answer::passes)
    specimen.note(Factor::size, "an empty output",
                  [](const Request& other) { return element_count(axes_of(other.call)) == 0; });
}

}  // namespace

void simplify_layout(Specimen& specimen) {
  const Profile& profile = specimen.profile;
  if (!takes_key(specimen.call().op)) return;
  if (specimen.elements() == 0) note_emptiness(specimen);
  const Request given = specimen.request();
  if (specimen.elements() == 0 || !given.windows.empty()) return;
  const u64 length = stream_length_of(profile, given.call);
  const u64 rows = element_count(axes_of(given.call)) / length;
  const size_t rank = axes_of(given.call).size();
  const auto fails_as = [&](std::optional<u64> new_rows, u64 new_length) {
    Request simpler = regrouped(profile, given, specimen.first_wrong(), new_rows, new_length);
    simpler.key_view = plain_view(given.key_view, given.call.key.shape, simpler.call.key.shape);
    simpler.out_view = plain_view(given.out_view, given.call.shape, simpler.call.shape);
    return specimen.adopt(simpler) == Answer::fails;
  };
  if (given.call.batch_shape().empty()) {
    if (rank > 1) fails_as({}, length);
    return;
  }
  // The same output from one key, where it is the shape or its view that matters.
  const auto fails_with_one_key = [&] {
    Request single = given;
    single.call.key = given.call.key.slice({0, profile.key_width});
    return draws(given.call.op) && !given.key_view && !given.replay &&
           specimen.adopt(single) == Answer::fails;
  };
  if (fails_as({}, length) ||
      (rows > 1 && given.call.op != Op::fold_in && fails_as({}, rows * length)))
    return;
  if (!fails_with_one_key()) fails_as(rows, length);
}

void shrink_sizes(Specimen& specimen, u64 first_length) {
  if (!takes_key(specimen.call().op) || specimen.elements() == 0) return;
  if (const Shape axes = axes_of(specimen.call());
      !axes.empty() && first_length > 0 && first_length < axes.back())
    fails_at_size(specimen, axes.size() - 1, first_length);
  for (size_t axis = 0; axis < axes_of(specimen.call()).size(); ++axis) shrink_axis(specimen, axis);
  drop_axes_of_one(specimen);
  note_keys(specimen);
  note_length(specimen);
  note_rank(specimen);
}

}  // namespace conform
