#include "planning/plan.hpp"

#include <algorithm>
#include <string>
#include <type_traits>
#include <vector>

#include "planning/failure.hpp"
#include "planning/launch_shape.hpp"
#include "planning/refusals.hpp"

namespace conform::gpu {
namespace {

using Extents = std::vector<int64_t>;

Extents extents_of(const conform_array& array) { return {array.shape, array.shape + array.rank}; }

bool is_empty(const conform_array& array) {
  return std::count(array.shape, array.shape + array.rank, 0) != 0;
}

int64_t word_stride(const conform_array& keys) { return keys.strides[keys.rank - 1]; }

KeyArray key_array(const conform_array& keys) {
  return {static_cast<const uint64_t*>(keys.data), word_stride(keys)};
}

void check_dimensions(const conform_array& array) {
  if (array.rank < 0 || array.rank > CONFORM_MAX_RANK) {
    throw Failure(CONFORM_UNSUPPORTED, "an array has " + std::to_string(array.rank) +
                                           " dimensions, more than the plug-in ABI allows");
  }
  if (std::any_of(array.shape, array.shape + array.rank, [](int64_t n) { return n < 0; })) {
    throw Failure(CONFORM_INVALID, "a shape must have no negative dimension");
  }
}

// A kernel would write outside an output of another type or shape.
void check_output(const conform_array& out, conform_dtype dtype, const Extents& extents) {
  if (out.dtype != dtype || extents_of(out) != extents) {
    throw Failure(CONFORM_ERROR,
                  "the host passed an output whose dtype or shape is not the result's");
  }
}

Launch plan_key(const conform_request& request) {
  const uint64_t seed = checked_seed(request);
  const conform_array& out = request.out;
  check_output(out, CONFORM_U64, {2});
  return {launch_shape(request.variant).grid(1),
          WriteKey{seed, static_cast<uint64_t*>(out.data), word_stride(out)}};
}

std::optional<Launch> plan_derived_keys(const conform_request& request) {
  const conform_array& key = request.key;
  const conform_array& out = request.out;
  const bool is_split = request.op == CONFORM_OP_SPLIT;
  DeriveKeys body{.keys = key_array(key), .out = static_cast<uint64_t*>(out.data)};
  Extents result = extents_of(key);
  if (is_split) {
    check_child_count(request.num);
    result.insert(result.begin(), request.num);
  } else if (request.value_in_memory != nullptr) {
    body.first_child_in_memory = request.value_in_memory;
  } else {
    body.first_child = checked_fold_value(request.value);
  }
  check_output(out, CONFORM_U64, result);
  if (is_empty(out)) return std::nullopt;

  const int64_t* batch_strides = out.strides + (is_split ? 1 : 0);
  for (int axis = key.rank - 2; axis >= 0; --axis) {
    body.items.add_outer(key.shape[axis], {key.strides[axis], batch_strides[axis]});
  }
  body.parents = Divisor<uint64_t>(body.items.size());
  if (is_split) body.items.add_outer(request.num, {0, out.strides[0]});
  body.out_word_stride = word_stride(out);
  return Launch{launch_shape(request.variant).grid(body.items.size()), body};
}

struct DrawAxes {
  Axes rows, stream;
};

// A key's trailing batch dimensions of 1 extend its stream; earlier ones repeat the key.
DrawAxes draw_axes(const conform_array& key, const conform_array& out) {
  int row_rank = key.rank - 1;
  while (row_rank > 0 && key.shape[row_rank - 1] == 1) --row_rank;
  DrawAxes axes;
  for (int axis = out.rank - 1; axis >= row_rank; --axis) {
    axes.stream.add_outer(out.shape[axis], {0, out.strides[axis]});
  }
  for (int axis = row_rank - 1; axis >= 0; --axis) {
    const int64_t key_stride = key.shape[axis] == 1 ? 0 : key.strides[axis];
    axes.rows.add_outer(out.shape[axis], {key_stride, out.strides[axis]});
  }
  return axes;
}

template <class Sampler>
std::optional<Launch> plan_draw(const conform_request& request, const Sampler& sampler) {
  using Element = typename Sampler::Element;
  check_batching(request.key, request.out);
  check_output(request.out, request.dtype, extents_of(request.out));
  if (is_empty(request.out)) return std::nullopt;

  const LaunchShape& shape = launch_shape(request.variant);
  const DrawAxes axes = draw_axes(request.key, request.out);
  const KeyArray keys = key_array(request.key);
  auto* out = static_cast<Element*>(request.out.data);
  const uint64_t chunks = (axes.stream.size() - 1) / kChunkElements<Element> + 1;

  const bool fits_bulk = axes.stream.is_dense() && is_chunk_aligned(out) &&
                         axes.rows.out_offsets_are_multiples_of(kChunkElements<Element>);
  const bool suits_bulk = axes.rows.size() == 1 || chunks >= shape.min_bulk_chunks;
  if (shape.allows_bulk && fits_bulk && suits_bulk) {
    return Launch{shape.grid(chunks, axes.rows.size()),
                  BulkDraw<Sampler>{sampler, keys, out, axes.stream.size(), axes.rows}};
  }
  return Launch{
      shape.grid(axes.rows.size() * chunks),
      GeneralDraw<Sampler>{sampler, keys, out, Divisor<uint64_t>(chunks), axes.rows, axes.stream}};
}

template <class Element>
std::optional<Launch> plan_integers(const conform_request& request, bool is_signed) {
  if (request.op == CONFORM_OP_RANDINT) {
    const IntegerRange range = checked_range(request, 8 * sizeof(Element), is_signed);
    if (!range.is_whole_type) {
      return plan_draw(request, Randint<Element>{static_cast<Raw<Element>>(range.low),
                                                 Divisor<Raw<Element>>(range.count)});
    }
  }
  return plan_draw(request, Bits<Element>{});
}

std::optional<Launch> plan_integers(const conform_request& request) {
  switch (request.dtype) {
    case CONFORM_U8:
    case CONFORM_I8:
      return plan_integers<uint8_t>(request, request.dtype == CONFORM_I8);
    case CONFORM_U16:
    case CONFORM_I16:
      return plan_integers<uint16_t>(request, request.dtype == CONFORM_I16);
    case CONFORM_U32:
    case CONFORM_I32:
      return plan_integers<uint32_t>(request, request.dtype == CONFORM_I32);
    case CONFORM_U64:
    case CONFORM_I64:
      return plan_integers<uint64_t>(request, request.dtype == CONFORM_I64);
    default:
      throw Failure(CONFORM_UNSUPPORTED, "bits and randint need an integer dtype");
  }
}

template <class Format>
std::optional<Launch> plan_floats(const conform_request& request, Accuracy accuracy) {
  using Working = typename Format::Working;
  if (request.op == CONFORM_OP_UNIFORM) {
    // 16-bit bounds round twice, by way of f32, as the profile demands.
    const auto rounded = [](Working x) { return Format::decode(Format::encode(x)); };
    const Working low = rounded(static_cast<Working>(request.low));
    const Working high = rounded(static_cast<Working>(request.high));
    return plan_draw(request, Uniform<Format>{low, rounded(high - low)});
  }
  const auto mean = static_cast<Working>(request.mean);
  const auto deviation = static_cast<Working>(request.std);
  if constexpr (std::is_same_v<Working, float>) {
    if (accuracy == Accuracy::fast) {
      return plan_draw(request, Normal<Format, FastMath>{mean, deviation});
    }
  }
  return plan_draw(request, Normal<Format, StrictMath>{mean, deviation});
}

std::optional<Launch> plan_floats(const conform_request& request, Accuracy accuracy) {
  switch (request.dtype) {
    case CONFORM_F16:
      return plan_floats<F16>(request, accuracy);
    case CONFORM_BF16:
      return plan_floats<BF16>(request, accuracy);
    case CONFORM_F32:
      return plan_floats<F32>(request, accuracy);
    case CONFORM_F64:
      return plan_floats<F64>(request, accuracy);
    default:
      throw Failure(CONFORM_UNSUPPORTED, "uniform and normal need a floating-point dtype");
  }
}

}  // namespace

std::optional<Launch> plan(const conform_request& request, Accuracy accuracy) {
  check_dimensions(request.out);
  if (request.op == CONFORM_OP_KEY) return plan_key(request);
  check_dimensions(request.key);
  check_key(request.key);
  switch (request.op) {
    case CONFORM_OP_SPLIT:
    case CONFORM_OP_FOLD_IN:
      return plan_derived_keys(request);
    case CONFORM_OP_BITS:
    case CONFORM_OP_RANDINT:
      return plan_integers(request);
    case CONFORM_OP_UNIFORM:
    case CONFORM_OP_NORMAL:
      return plan_floats(request, accuracy);
    default:
      throw Failure(CONFORM_UNSUPPORTED, "operation " + std::to_string(request.op) +
                                             " is not part of the profile torch-philox4x32");
  }
}

}  // namespace conform::gpu
