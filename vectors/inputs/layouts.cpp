#include "vectors/inputs/layouts.hpp"

#include "conform/oracle/operation.hpp"

namespace conform {

std::string BatchLayout::name() const { return shape_text(batch) + "-to-" + shape_text(output); }

std::vector<BatchLayout> valid_layouts(Batching batching) {
  if (batching == Batching::vmap) {
    return {{{3}, {3, 5}},
            {{3}, {3}},
            {{1}, {1, 7}},
            {{4}, {4, 4}},
            {{2}, {2, 3, 5}},
            {{2, 3}, {2, 3}},
            {{2, 3}, {2, 3, 7}},
            {{2, 1}, {2, 1, 5}},
            {{1, 3}, {1, 3, 2}},
            {{2, 3, 2}, {2, 3, 2, 3}},
            {{2, 1, 2, 1, 2}, {2, 1, 2, 1, 2, 3, 1, 2}},
            {{3}, {3, 0}},
            {{0}, {0, 5}}};
  }
  return {{{3, 1}, {3, 5}},
          {{3}, {3}},
          {{1}, {7}},
          {{1, 1}, {3, 5}},
          {{4, 1}, {4, 4}},
          {{5, 1}, {5, 1}},
          {{1, 5}, {3, 5}},
          {{1, 4}, {4, 4}},
          {{3, 5}, {3, 5}},
          {{2, 1, 1}, {2, 3, 5}},
          {{2, 3, 1}, {2, 3, 7}},
          {{1, 3, 1}, {2, 3, 5}},
          {{2, 1, 3}, {2, 4, 3}},
          {{1, 1, 3}, {2, 2, 3}},
          {{1, 2, 3}, {3, 2, 3}},
          {{2, 3, 2}, {2, 3, 2}},
          {{2, 1, 3, 1}, {2, 2, 3, 5}},
          {{2, 3, 2, 1}, {2, 3, 2, 3}},
          {{2, 1, 1, 1, 1}, {2, 1, 1, 1, 1}},
          {{2, 1, 1, 1, 1}, {2, 2, 1, 3, 1}},
          {{2, 2, 2, 2, 2, 1}, {2, 2, 2, 2, 2, 3}},
          {{1, 2, 1, 2, 1, 2, 1, 1}, {2, 2, 1, 2, 2, 2, 3, 2}},
          {{3, 1}, {3, 0}},
          {{0, 1}, {0, 5}},
          {{1, 3}, {0, 3}}};
}

std::vector<BatchLayout> invalid_layouts(Batching batching) {
  if (batching == Batching::vmap) {
    return {{{3}, {4}},    {{3}, {5, 3}},    {{3}, {}},        {{1}, {3}}, {{2}, {4, 5}},
            {{2, 3}, {2}}, {{2, 3}, {3, 2}}, {{3, 1}, {3, 5}}, {{3}, {0}}};
  }
  return {{{3}, {3, 5}},
          {{5}, {3, 5}},
          {{1}, {3, 5}},
          {{3, 1}, {3}},
          {{1, 3}, {3}},
          {{1, 1}, {5}},
          {{1}, {}},
          {{2}, {3}},
          {{3}, {1}},
          {{4}, {2}},
          {{2, 1}, {4, 5}},
          {{3, 2}, {3, 5}},
          {{2, 3}, {3, 2}},
          {{3}, {0}},
          {{3}, {3, 0}},
          {{2, 1}, {3, 0}},
          {{0}, {3}},
          {{0}, {1}},
          {{2, 1, 2}, {2, 3, 4}}};
}

Shape axes_of(const Call& call) {
  if (draws(call.op)) return call.shape;
  return call.op == Op::split ? concat(call.batch_shape(), {static_cast<u64>(call.num)})
                              : call.batch_shape();
}

size_t keyed_axes_of(Batching batching, const Shape& batch) {
  size_t axes = batch.size();
  while (batching == Batching::equal_rank && axes > 0 && batch[axes - 1] == 1) --axes;
  return axes;
}

size_t keyed_axes_of(const Profile& profile, const Call& call) {
  const Shape batch = call.batch_shape();
  return draws(call.op) ? keyed_axes_of(profile.batching, batch) : batch.size();
}

u64 stream_length_of(const Profile& profile, const Call& call) {
  const Shape axes = axes_of(call);
  return element_count(std::span(axes).subspan(keyed_axes_of(profile, call)));
}

bool has_shared_keys(const Profile& profile, const Call& call) {
  return element_count(axes_of(call)) > key_count(call) * stream_length_of(profile, call);
}

size_t child_axis(const Profile& profile, const Array& keys) {
  return profile.batching == Batching::vmap ? keys.shape.size() - 1 : 0;
}

}  // namespace conform
