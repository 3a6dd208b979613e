// Which batch, rank and sizes a failure needs.
#include <fmt/format.h>

#include "conformance/experiments/limits.hpp"

namespace conform {
namespace {

using Answer = Specimen::Answer;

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

// The one axis of these that is not 1, or the last if all are.
std::optional<size_t> only_axis(const Shape& axes, size_t first, size_t end) {
  std::optional<size_t> found;
  for (size_t axis = first; axis < end; ++axis) {
    if (axes[axis] != 1 && std::exchange(found, axis)) return std::nullopt;
  }
  return found || first == end ? found : end - 1;
}

void note_length(Specimen& specimen) {
  const Profile& profile = specimen.profile;
  const Call call = specimen.call();
  const Shape axes = axes_of(call);
  const auto axis = only_axis(axes, keyed_axes_of(profile, call), axes.size());
  if (!axis) return;
  const u64 length = axes[*axis];
  const bool is_batched = key_count(call) > 1;
  // One element has no strides to speak of.
  if (length == 2 && (specimen.request().out_view || axes.size() > 1) && !is_batched) return;
  const bool splits = call.op == Op::split;
  note_sizes(specimen, {*axis, Factor::size,
                        fmt::format("{} or more{}", splits ? "children" : "elements",
                                    is_batched ? " for each key" : ""),
                        splits       ? "a number of children"
                        : is_batched ? "a row length"
                                     : "a length",
                        // With one key, the limit may as well be on the whole output.
                        [&profile, is_batched](const Request& other) {
                          return is_batched ? stream_length_of(profile, other.call)
                                            : element_count(axes_of(other.call));
                        }});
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
    note_sizes(specimen, {*axis, Factor::keys, "keys or more", "a number of keys",
                          [](const Request& other) { return key_count(other.call); }});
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
  // Its lengths have been tried, so the stream's axis may go too.
  if (const Shape axes = axes_of(specimen.call());
      axes.size() > 2 && axes.back() == 1 && draws(specimen.call().op))
    specimen.adopt(without_axis(specimen.request(), axes.size() - 1));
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
  if (specimen.elements() == 0 || !given.windows.empty() || given.has_far_view()) return;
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
  // Two equal sizes may fail only together.
  if (const Shape axes = axes_of(specimen.call());
      axes.size() == 2 && axes[0] == axes[1] && axes[0] > 2)
    specimen.adopt(
        resized(specimen.profile, resized(specimen.profile, specimen.request(), 1, 2), 0, 2));
  for (size_t axis = 0; axis < axes_of(specimen.call()).size(); ++axis) shrink_axis(specimen, axis);
  drop_axes_of_one(specimen);
  // Many keys may only be a way to many elements.
  if (const Shape axes = axes_of(specimen.call());
      axes.size() == 2 && key_count(specimen.call()) > 2) {
    const Request two_rows = resized(specimen.profile, specimen.request(), 0, 2);
    if (specimen.adopt(resized(specimen.profile, two_rows, 1, element_count(axes) / 2 + 1)) ==
        Answer::fails)
      least_failing(axes[1], axes_of(specimen.call())[1], [&](Int length) {
        return fails_at_size(specimen, 1, static_cast<u64>(length));
      });
  }
  if (note_square(specimen)) return;
  note_keys(specimen);
  note_length(specimen);
  note_rank(specimen);
}

}  // namespace conform
