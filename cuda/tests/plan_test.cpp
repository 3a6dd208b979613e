#include "planning/plan.hpp"

#include <sys/mman.h>

#include <bit>
#include <memory>

#include "catch.hpp"
#include "emulator/grid.hpp"
#include "planning/launch_shape.hpp"
#include "tests/host_array.hpp"
#include "tests/random123_stream.hpp"

namespace conform::gpu::testing {
namespace {

struct Layout {
  Sizes key_shape, key_strides;
  int64_t key_offset;
  Sizes shape, strides;
  int64_t offset;
};

const std::vector<Layout> kLayouts{
    {{2}, {}, 0, {}, {}, 0},
    {{2}, {}, 0, {12001}, {}, 0},
    {{2}, {3}, 1, {70}, {}, 1},
    {{2}, {0}, 0, {4, 5}, {1, 4}, 0},
    {{2}, {}, 0, {2, 3, 2, 5}, {100, 30, 10, 2}, 3},
    {{5, 1, 2}, {}, 0, {5, 33}, {}, 0},
    {{5, 1, 2}, {1, 0, 5}, 1, {5, 37}, {48, 1}, 0},
    {{2, 1, 2}, {}, 0, {2, 4112}, {}, 0},
    {{1, 3, 1, 2}, {}, 0, {2, 3, 32}, {}, 0},
    {{2, 1, 3, 2}, {2, 0, 4, 1}, 0, {2, 4, 3}, {1, 6, 2}, 0},
    {{3, 4, 2}, {0, 2, 1}, 0, {3, 4}, {}, 0},
    {{1, 1, 2}, {}, 0, {3, 7}, {}, 0},
};

// Offsets just below 2^64, so that every longer stream wraps.
Keys distinct_keys(const Sizes& shape, const Sizes& strides, int64_t offset) {
  Keys keys(CONFORM_U64, shape, strides, offset);
  for (size_t at = 0; at < keys.buffer.size(); ++at) keys.buffer[at] = ~uint64_t{at + 2};
  return keys;
}

// The specification's batching rule: the key of row-major position L, and L's index in its stream.
std::pair<int64_t, int64_t> key_and_index(const Layout& layout, int64_t position) {
  int64_t key = 0, keys = 1, length = 1, rest = position;
  for (size_t axis = layout.shape.size(); axis-- > 0; rest /= layout.shape[axis]) {
    const int64_t extent = layout.key_shape.size() == 1 ? 1 : layout.key_shape[axis];
    key += rest % extent * keys;
    keys *= extent;
    if (keys == 1) length *= layout.shape[axis];
  }
  return {key, position % length};
}

template <class Element>
constexpr conform_dtype kUnsignedDtype = CONFORM_U8 + std::bit_width(sizeof(Element)) - 1;

Launch planned(const conform_request& request) { return plan(request, Accuracy::strict).value(); }

}  // namespace

TEMPLATE_TEST_CASE("every variant fills every layout with Random123's bits, and nothing else", "",
                   uint8_t, uint16_t, uint32_t, uint64_t) {
  const size_t number = GENERATE(range(size_t{0}, kLayouts.size()));
  const Layout& layout = kLayouts[number];
  Keys keys = distinct_keys(layout.key_shape, layout.key_strides, layout.key_offset);
  const HostArray<TestType> blank(kUnsignedDtype<TestType>, layout.shape, layout.strides,
                                  layout.offset);
  HostArray<TestType> expected = blank;
  for (int64_t position = 0; position < expected.size(); ++position) {
    const auto [key, index] = key_and_index(layout, position);
    expected[position] = reference_raw({keys[2 * key], keys[2 * key + 1]}, index, sizeof(TestType));
  }
  for (const LaunchShape& shape : launch_shapes()) {
    HostArray<TestType> out = blank;
    conform_request request = request_for(CONFORM_OP_BITS, keys.view(), out.view());
    request.variant = shape.name;
    emulate(planned(request));
    INFO("layout " << number << ", variant " << shape.name);
    CHECK((out.buffer == expected.buffer));
  }
}

TEST_CASE("split puts children first and fold_in keeps the shape, for permuted keys too") {
  Keys keys = distinct_keys({2, 3, 2}, {1, 2, 6}, 1);
  const int64_t misalignment = GENERATE(0, 1);
  const auto parent = [&](int64_t item) -> KeyWords {
    return {keys[item % 6 * 2], keys[item % 6 * 2 + 1]};
  };
  for (const LaunchShape& shape : launch_shapes()) {
    Keys children(CONFORM_U64, {150, 2, 3, 2}, {}, misalignment);
    Keys folded(CONFORM_U64, {2, 3, 2}, {}, misalignment);
    conform_request split = request_for(CONFORM_OP_SPLIT, keys.view(), children.view());
    conform_request fold = request_for(CONFORM_OP_FOLD_IN, keys.view(), folded.view());
    split.num = 150;
    fold.value = {.low = ~uint64_t{4}, .high = -1};
    split.variant = fold.variant = shape.name;
    emulate(planned(split));
    emulate(planned(fold));
    for (int64_t item = 0; item < 900; ++item) {
      REQUIRE(KeyWords{children[2 * item], children[2 * item + 1]} ==
              reference_child(parent(item), item / 6));
    }
    for (int64_t item = 0; item < 6; ++item) {
      REQUIRE(KeyWords{folded[2 * item], folded[2 * item + 1]} ==
              reference_child(parent(item), -5));
    }
  }
}

TEST_CASE("aligned dense outputs take the bulk kernel, unless their rows are many and short") {
  const auto takes_bulk = [](const Sizes& key_shape, HostArray<uint32_t> out) {
    Keys keys(CONFORM_U64, key_shape);
    return std::holds_alternative<BulkDraw<Bits<uint32_t>>>(
        planned(request_for(CONFORM_OP_BITS, keys.view(), out.view())).body);
  };
  CHECK(takes_bulk({2}, {CONFORM_U32, {3, 1, 5, 7}}));
  CHECK(takes_bulk({3, 1, 2}, {CONFORM_U32, {3, 4096}}));
  CHECK_FALSE(takes_bulk({3, 1, 2}, {CONFORM_U32, {3, 4097}}));
  CHECK_FALSE(takes_bulk({3, 1, 2}, {CONFORM_U32, {3, 8}}));
  CHECK_FALSE(takes_bulk({2}, {CONFORM_U32, {64}, {1}, 1}));
  CHECK_FALSE(takes_bulk({2}, {CONFORM_U32, {64}, {2}}));
}

TEST_CASE("grids stay within CUDA's limits, and the emulator rejects one that does not") {
  for (const LaunchShape& shape : launch_shapes()) {
    const Grid grid = shape.grid(uint64_t{1} << 62, uint64_t{1} << 40);
    CHECK(grid.width <= 2147483647);
    CHECK(grid.height <= 65535);
    CHECK(grid.threads <= kMaxThreads);
  }
  const Grid grid = GENERATE(Grid{0, 1, 32}, Grid{1, 65536, 32}, Grid{1, 1, kMaxThreads + 1});
  CHECK_THROWS_WITH(emulate({grid, WriteKey{}}), containing("would reject"));
}

TEST_CASE("a thread finds its elements past 2^32") {
  // Only the one page that the thread writes is ever backed by memory.
  constexpr int64_t length = (int64_t{1} << 32) + 37;
  constexpr int64_t stride = 1;
  void* pages = mmap(nullptr, length, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  REQUIRE(pages != MAP_FAILED);
  const std::shared_ptr<uint8_t[]> out(static_cast<uint8_t*>(pages),
                                       [](uint8_t* memory) { munmap(memory, length); });
  Keys key = single_key(7, 9);
  conform_request request =
      request_for(CONFORM_OP_BITS, key.view(), {pages, CONFORM_U8, 1, &length, &stride});
  request.variant = GENERATE("wide", "general");
  const Thread thread{.first = 1 << 28, .step = 1, .first_row = 0, .row_step = 1};
  std::visit([&](const auto& body) { body(thread); }, planned(request).body);
  for (int64_t i = int64_t{1} << 32; i < length; ++i) {
    REQUIRE(out[i] == reference_raw({7, 9}, i, 1) % 256);
  }
  CHECK(thread_at(1U << 30, 0, 5, INT32_MAX, 1, 256).first == (uint64_t{1} << 38) + 5);
}

}  // namespace conform::gpu::testing
