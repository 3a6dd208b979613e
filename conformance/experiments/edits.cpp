#include "conformance/experiments/edits.hpp"

#include <numeric>

namespace conform {
namespace {

// The same order of axes and the same gaps, for a shape of the same rank.
View refitted(View view, const Shape& from, const Shape& to) {
  std::vector<size_t> order(from.size());
  std::iota(order.rbegin(), order.rend(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return view.strides[a] < view.strides[b]; });
  u64 old_extent = 1;
  u64 new_extent = 1;
  view.size = view.offset + 1 + kViewMargin;
  for (const size_t axis : order) {
    const u64 old = view.strides[axis];
    if (old == 0 && from[axis] > 1) continue;
    u64& stride = view.strides[axis];
    if (old >= old_extent) {
      stride = new_extent + (old - old_extent);
      old_extent = old * std::max<u64>(from[axis], 1);
    } else if (to[axis] > 1) {
      stride = new_extent;
    } else {
      continue;
    }
    new_extent = stride * std::max<u64>(to[axis], 1);
    view.size += new_extent - stride;
  }
  return view;
}

Array keys_resized(const Array& keys, size_t axis, u64 size) {
  Shape shape = keys.shape;
  const u64 old = std::exchange(shape[axis], size);
  const u64 inner = element_count(std::span(shape).subspan(axis + 1));
  Array out(keys.dtype, shape);
  for (u64 i = 0; i < out.size() && keys.size() > 0; ++i)
    out.set(i, keys[(i / inner / size * old + i / inner % size % old) * inner + i % inner]);
  return out;
}

// Keys along an expanded axis must be equal.
void settle_keys(Request& request) {
  if (const auto& view = request.key_view)
    request.call.key = view->gather(view->scatter(request.call.key), request.call.key.shape);
}

}  // namespace

Request resized(const Profile& profile, Request request, size_t axis, u64 size) {
  const Call before = request.call;
  Call& call = request.call;
  const Shape batch = before.batch_shape();
  const bool is_shared = draws(call.op) && profile.batching == Batching::equal_rank &&
                         axis < batch.size() && batch[axis] == 1;
  if (axis < batch.size() && !is_shared) {
    call.key = keys_resized(call.key, axis, size);
    if (request.replay) request.replay->key = keys_resized(request.replay->key, axis, size);
    if (request.key_view)
      request.key_view = refitted(*request.key_view, before.key.shape, call.key.shape);
  }
  if (draws(call.op)) call.shape[axis] = size;
  if (call.op == Op::split && axis == batch.size()) call.num = static_cast<std::int64_t>(size);
  if (request.out_view) request.out_view = refitted(*request.out_view, before.shape, call.shape);
  const u64 elements = whole_output(profile, call).count;
  for (Range& window : request.windows) {
    window.count = std::min(window.count, elements);
    window.first = std::min(window.first, elements - window.count);
  }
  return request;
}

Request without_axis(Request request, size_t axis) {
  const auto erase = [axis](std::vector<u64>& list) {
    list.erase(list.begin() + static_cast<std::ptrdiff_t>(axis));
  };
  if (axis < request.call.batch_shape().size()) {
    erase(request.call.key.shape);
    if (request.replay) erase(request.replay->key.shape);
    if (request.key_view) erase(request.key_view->strides);
  }
  if (draws(request.call.op)) erase(request.call.shape);
  if (request.out_view) erase(request.out_view->strides);
  return request;
}

Request regrouped(const Profile& profile, Request request, u64 position, std::optional<u64> rows,
                  u64 length) {
  const Call before = request.call;
  const Shape axes = axes_of(before);
  const Shape batch = before.batch_shape();
  const u64 old_length = stream_length_of(profile, before);
  // Which key of the batch a row reads.
  const auto key_of = [&](u64 row) {
    u64 index = 0;
    u64 stride = 1;
    for (size_t axis = keyed_axes_of(profile, before); axis-- > 0;
         row /= axes[axis], stride *= batch[axis])
      index += row % axes[axis] % batch[axis] * stride;
    return index;
  };
  u64 first = draws(before.op) ? position : position / profile.key_width;
  first = before.op == Op::split && profile.batching == Batching::equal_rank
              ? first % key_count(before)
              : first / old_length;

  Shape new_batch = rows ? Shape{*rows} : Shape{};
  if (rows && draws(before.op) && profile.batching == Batching::equal_rank) new_batch.push_back(1);
  const auto regroup = [&](Array& keys) {
    Array out(keys.dtype, {0});
    for (u64 row = 0; row < rows.value_or(1); ++row)
      out.append(keys.slice({key_of(rows ? row : first) * profile.key_width, profile.key_width}));
    out.shape = concat(new_batch, {profile.key_width});
    keys = std::move(out);
  };
  regroup(request.call.key);
  if (request.replay) regroup(request.replay->key);
  if (draws(before.op)) request.call.shape = rows ? Shape{*rows, length} : Shape{length};
  if (before.op == Op::split) request.call.num = static_cast<std::int64_t>(length);
  request.key_view = request.out_view = std::nullopt;
  request.windows.clear();
  return request;
}

Request with_keys(Request request, const std::function<void(KeyWords&, u64 index)>& change) {
  Array& keys = request.replay ? request.replay->key : request.call.key;
  for (u64 index = 0; index < key_count(request.call); ++index) {
    KeyWords key = key_at(keys, index);
    change(key, index);
    set_key_at(keys, index, key);
  }
  settle_keys(request);
  return request;
}

Request rekeyed(const Request& request, u64 kept, Dice& dice) {
  return with_keys(request, [&](KeyWords& key, u64 /*index*/) {
    for (size_t word = 0; word < key.size(); ++word) {
      if ((kept >> word & 1) == 0) key[word] = dice.next();
    }
  });
}

Request with_parameters(Request request, const std::function<void(Call&)>& change) {
  if (request.replay) std::swap(request.call.value, request.replay->value);
  change(request.call);
  if (request.replay) std::swap(request.call.value, request.replay->value);
  return request;
}

}  // namespace conform
