#include "cpu/tiles.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace conform::backends::cpu {
namespace {

static_assert(std::endian::native == std::endian::little,
              "the kernels read two words as one 64-bit lane with the first word low");

// From here on, a row pays for a kernel call of its own and for rounding up to kBlockStep.
constexpr uint64_t kLongRowBlocks = 2 * kBlockStep;

constexpr uint64_t divide_up(uint64_t a, uint64_t b) { return (a + b - 1) / b; }
constexpr size_t padded(size_t blocks) { return divide_up(blocks, kBlockStep) * kBlockStep; }

Stream stream_of(Profile profile, const Job& job) {
  if (profile == Profile::kTorchPhilox) return Stream::kTorchPhilox;
  const bool pairs = job.layout.element_bytes == 8;
  if (profile == Profile::kJaxThreefry) {
    return pairs ? Stream::kThreefryPairs : Stream::kThreefryFolded;
  }
  if (job.op == CONFORM_OP_SPLIT || job.op == CONFORM_OP_FOLD_IN) return Stream::kPhiloxChildren;
  return pairs ? Stream::kPhiloxPairs : Stream::kPhiloxFolded;
}

// `rows` runs of `length` elements, which start `pitch` elements apart.
struct Patch {
  size_t rows;
  size_t length;
  size_t pitch;
};

template <size_t kBytes>
void scatter(const void* source, Patch patch, Walk out) {
  for (size_t row = 0; row < patch.rows; ++row) {
    const std::byte* values = static_cast<const std::byte*>(source) + row * patch.pitch * kBytes;
    for (size_t i = 0; i < patch.length; ++i) std::memcpy(out.next(), values + i * kBytes, kBytes);
  }
}

}  // namespace

// One thread's scratch space and place in the output.
class Tiles::Filler {
 public:
  explicit Filler(const Tiles& tiles)
      : tiles_(tiles),
        layout_(tiles.job_.layout),
        dense_(layout_.out.is_dense(layout_.element_bytes)) {}

  void fill_long_rows(uint64_t first_tile, uint64_t end_tile) {
    const size_t tile_length = tiles_.blocks_per_tile_ * tiles_.elements_per_block_;
    uint64_t row = first_tile / tiles_.tiles_per_row_;
    uint64_t piece = first_tile % tiles_.tiles_per_row_;
    Walk keys(layout_.keys, row);
    for (uint64_t tile = first_tile; tile < end_tile; ++row, piece = 0) {
      const Origin origin = origin_of(layout_.key_at(keys.next()));
      for (; piece < tiles_.tiles_per_row_ && tile < end_tile; ++piece, ++tile) {
        const uint64_t block = piece * tiles_.blocks_per_tile_;
        const size_t blocks =
            std::min<uint64_t>(tiles_.blocks_per_tile_, tiles_.blocks_per_row_ - block);
        const size_t length = std::min<uint64_t>(tile_length, layout_.length - piece * tile_length);
        const uint64_t counter = origin.counter + block;
        emit(row * layout_.length + piece * tile_length, {1, length, length}, padded(blocks),
             [&](uint32_t* words) { generate_run(origin.key, counter, padded(blocks), words); });
      }
    }
  }

  void fill_short_rows(uint64_t first_tile, uint64_t end_tile) {
    const size_t row_blocks = tiles_.blocks_per_row_;
    for (uint64_t tile = first_tile; tile < end_tile; ++tile) {
      const uint64_t first_row = tile * tiles_.rows_per_tile_;
      const size_t rows = std::min<uint64_t>(tiles_.rows_per_tile_, layout_.rows - first_row);
      Walk keys(layout_.keys, first_row);
      for (size_t row = 0; row < rows; ++row) {
        list(origin_of(layout_.key_at(keys.next())), row * row_blocks, row_blocks);
      }
      const size_t blocks = padded(rows * row_blocks);
      list({}, rows * row_blocks, blocks - rows * row_blocks);
      emit(first_row * layout_.length,
           {rows, layout_.length, row_blocks * tiles_.elements_per_block_}, blocks,
           [&](uint32_t* words) { tiles_.generator_.listed(keys_, counters_, blocks, words); });
    }
  }

 private:
  // The key and the counter of a row's first block.
  struct Origin {
    uint64_t key;
    uint64_t counter;
  };

  Origin origin_of(Key key) const {
    if (tiles_.torch_) return {key[0], key[1] + tiles_.job_.first_child};
    return {key[1] << 32 | key[0], tiles_.job_.first_child};
  }

  void list(Origin origin, size_t first, size_t blocks) {
    for (size_t block = 0; block < blocks; ++block) {
      keys_[first + block] = origin.key;
      counters_[first + block] = origin.counter + block;
    }
  }

  void generate_run(uint64_t key, uint64_t counter, size_t blocks, uint32_t* words) {
    const bool carries = counter >> 32 != (counter + blocks - 1) >> 32;
    if (!carries) return tiles_.generator_.run(key, counter, blocks, words);
    list({key, counter}, 0, blocks);
    tiles_.generator_.listed(keys_, counters_, blocks, words);
  }

  // Makes the elements of `blocks` blocks, and writes those in `patch` from element `first` on.
  // The kernels write straight to the output when it takes all that they make, without gaps.
  template <class Generate>
  void emit(uint64_t first, Patch patch, size_t blocks, const Generate& generate) {
    const size_t bytes = layout_.element_bytes;
    const size_t wanted = patch.rows * patch.length;
    const bool direct = dense_ && wanted == blocks * tiles_.elements_per_block_;
    void* values = direct ? layout_.out.origin() + first * bytes : values_;
    if (tiles_.sampler_ == nullptr) {
      generate(static_cast<uint32_t*>(values));
    } else {
      generate(words_);
      tiles_.sampler_(tiles_.job_, words_, blocks * words_per_block(tiles_.stream_), values);
    }
    if (direct) return;
    if (dense_ && patch.length == patch.pitch) {
      std::memcpy(layout_.out.origin() + first * bytes, values_, wanted * bytes);
    } else {
      constexpr std::array kScatters = {scatter<1>, scatter<2>, scatter<4>, scatter<8>,
                                        scatter<16>};
      kScatters[std::countr_zero(bytes)](values_, patch, Walk(layout_.out, first));
    }
  }

  const Tiles& tiles_;
  const Layout& layout_;
  bool dense_;
  // Left uninitialised, or a small request would spend most of its time clearing them.
  alignas(64) uint64_t keys_[kTileWords];
  alignas(64) uint64_t counters_[kTileWords];
  alignas(64) uint32_t words_[kTileWords];
  alignas(64) std::byte values_[kTileWords * sizeof(uint32_t)];
};

Tiles::Tiles(Profile profile, const Target& target, const Job& job)
    : job_(job),
      torch_(profile == Profile::kTorchPhilox),
      stream_(stream_of(profile, job)),
      generator_(target.generator(stream_)),
      sampler_(target.sampler(profile, job.op, job.dtype)),
      elements_per_block_(words_per_block(stream_) / divide_up(job.layout.element_bytes, 4)),
      blocks_per_tile_(kTileWords / words_per_block(stream_)),
      blocks_per_row_(divide_up(job.layout.length, elements_per_block_)),
      tiles_per_row_(divide_up(blocks_per_row_, blocks_per_tile_)),
      rows_per_tile_(blocks_per_row_ < kLongRowBlocks ? blocks_per_tile_ / blocks_per_row_ : 0),
      count_(rows_per_tile_ == 0 ? job.layout.rows * tiles_per_row_
                                 : divide_up(job.layout.rows, rows_per_tile_)) {}

void Tiles::fill(uint64_t first, uint64_t end) const {
  Filler filler(*this);
  if (rows_per_tile_ == 0) {
    filler.fill_long_rows(first, end);
  } else {
    filler.fill_short_rows(first, end);
  }
}

}  // namespace conform::backends::cpu
