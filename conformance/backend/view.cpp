#include "conformance/backend/view.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "vectors/encoding/xtensor.hpp"

namespace conform {
namespace {

// Axes that give the same elements in the same order. xtensor is quicker the fewer there are.
struct MergedAxes {
  MergedAxes(const View& view, const Shape& whole) {
    for (size_t axis = 0; axis < whole.size(); ++axis) {
      const auto stride = static_cast<std::ptrdiff_t>(view.strides[axis]);
      if (whole[axis] == 1) continue;
      if (shape.back() == 1 || std::cmp_equal(strides.back(), view.strides[axis] * whole[axis])) {
        shape.back() *= whole[axis];
        strides.back() = stride;
      } else {
        shape.push_back(whole[axis]);
        strides.push_back(stride);
      }
    }
  }

  Shape shape{1};
  std::vector<std::ptrdiff_t> strides{0};
};

// An element's bytes. Unlike an integer, it may lie in any array of bytes.
template <size_t kSize>
using ElementBytes = std::array<u8, kSize>;

// Calls copy(iterator through the view of `buffer`, pointer into `dense`, count).
template <class Element, class Copy>
void copy_elements(const View& view, MergedAxes axes, u8* buffer, u8* dense, const Copy& copy) {
  const u64 count = element_count(axes.shape);
  auto flat = xt::adapt(reinterpret_cast<Element*>(buffer), view.size, xt::no_ownership(),
                        std::array{view.size});
  const auto through = [&](auto shape, auto strides) {
    auto seen = xt::strided_view(flat, std::move(shape), std::move(strides), view.offset,
                                 xt::layout_type::dynamic);
    copy(seen.begin(), reinterpret_cast<Element*>(dense), count);
  };
  if (axes.shape.size() == 1) return through(std::array{count}, std::array{axes.strides[0]});
  through(std::move(axes.shape), std::move(axes.strides));
}

// `copy` writes to only one of the two arrays.
template <class Copy>
void copy_through(const View& view, const Array& buffer, const Array& dense, const Copy& copy) {
  if (dense.bytes.empty()) return;
  const auto in_width = width(dense.dtype) == 8    ? copy_elements<ElementBytes<1>, Copy>
                        : width(dense.dtype) == 16 ? copy_elements<ElementBytes<2>, Copy>
                        : width(dense.dtype) == 32 ? copy_elements<ElementBytes<4>, Copy>
                                                   : copy_elements<ElementBytes<8>, Copy>;
  in_width(view, {view, dense.shape}, const_cast<u8*>(buffer.bytes.data()),
           const_cast<u8*>(dense.bytes.data()), copy);
}

}  // namespace

View View::contiguous(const Shape& shape) {
  View view{.size = element_count(shape), .strides = std::vector<u64>(shape.size())};
  u64 stride = 1;
  for (size_t axis = shape.size(); axis-- > 0; stride *= std::max<u64>(shape[axis], 1)) {
    view.strides[axis] = stride;
  }
  return view;
}

bool View::fits(const Shape& shape) const {
  if (strides.size() != shape.size() || offset > size) return false;
  if (element_count(shape) == 0) return true;
  Int last = offset;
  for (size_t axis = 0; axis < shape.size(); ++axis) last += Int{shape[axis] - 1} * strides[axis];
  return last < size;
}

u64 View::place_of(u64 position, const Shape& shape) const {
  u64 place = offset;
  for (size_t axis = shape.size(); axis-- > 0; position /= shape[axis])
    place += position % shape[axis] * strides[axis];
  return place;
}

Array View::scatter(const Array& array) const {
  if (is_far) return array.slice({0, array.size()});
  Array buffer(array.dtype, {0});
  buffer.shape = {size};
  buffer.bytes.assign(size * byte_size(array.dtype), kFillByte);
  copy_through(*this, buffer, array,
               [](auto seen, const auto* dense, u64 count) { std::copy_n(dense, count, seen); });
  return buffer;
}

Array View::gather(const Array& buffer, const Shape& shape) const {
  if (is_far) return {buffer.dtype, shape, buffer.elements()};
  Array array(buffer.dtype, shape);
  copy_through(*this, buffer, array,
               [](auto seen, auto* dense, u64 count) { std::copy_n(seen, count, dense); });
  return array;
}

}  // namespace conform
