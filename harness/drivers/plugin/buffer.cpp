#include "harness/drivers/plugin/buffer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "vectors/encoding/digest.hpp"
#include "vectors/encoding/text.hpp"

namespace conform {
namespace {

// Up to this size a buffer and its guards come back in one copy, which spares two waits for the
// device.
constexpr size_t kLargestSingleCopy = size_t{1} << 16;
// More than any machine has, and few enough that a size in bytes cannot overflow.
constexpr u64 kMostElements = u64{1} << 56;

bool is_written(u8 byte) { return byte != kFillByte; }

// Each byte equals the next if the span equals itself shifted by one.
bool is_filled(std::span<const u8> bytes) {
  return bytes.empty() || (bytes.front() == kFillByte &&
                           std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0);
}

}  // namespace

Buffer::Buffer(PluginMemory& memory, std::string role, DType dtype, u64 elements, size_t guard)
    : Buffer(memory, std::move(role), dtype, View{elements}, {}, guard) {}

Buffer::Buffer(PluginMemory& memory, std::string role, DType dtype, const View& view,
               const Shape& shape, size_t guard)
    : memory_(&memory),
      role_(std::move(role)),
      dtype_(dtype),
      elements_(std::min(view.size, kMostElements)),
      guard_(memory.is_exact() ? 0 : guard),
      allocation_(view.is_far ? memory.reserve(total_bytes()) : memory.allocate(total_bytes())) {
  if (!view.is_far) return;
  far_places_.emplace();
  for (u64 position = 0; position < element_count(shape); ++position)
    far_places_->push_back(view.place_of(position, shape));
}

size_t Buffer::offset_of(u64 element) const { return guard_ + element * byte_size(dtype_); }

void* Buffer::address(u64 element) const {
  if (memory_->has_handles()) return nullptr;
  return static_cast<u8*>(allocation_.get()) + offset_of(element);
}

conform_location Buffer::location(u64 element) const {
  if (!memory_->has_handles()) return {};
  return {allocation_.get(), offset_of(element)};
}

void Buffer::fill() {
  if (!far_places_) return memory_->fill(allocation_.get(), 0, total_bytes());
  fill_guards();
  for (const u64 place : *far_places_)
    memory_->fill(allocation_.get(), offset_of(place), byte_size(dtype_));
}

void Buffer::fill_guards() {
  memory_->fill(allocation_.get(), 0, guard_);
  memory_->fill(allocation_.get(), offset_of(elements_), guard_);
}

void Buffer::write(const Array& array) {
  if (far_places_) {
    for (u64 at = 0; at < array.size(); ++at)
      memory_->upload(allocation_.get(), offset_of((*far_places_)[at]), array.slice({at, 1}).bytes);
    return fill_guards();
  }
  if (memory_->is_on_host()) {
    fill_guards();
    return memory_->upload(allocation_.get(), guard_, array.bytes);
  }
  std::vector<u8> whole(array.bytes.size() + 2 * guard_, kFillByte);
  std::copy(array.bytes.begin(), array.bytes.end(), whole.data() + guard_);
  memory_->upload(allocation_.get(), 0, whole);
}

Array Buffer::read(Range range) const {
  Array array(dtype_, {0});
  array.shape = {range.count};
  array.bytes =
      memory_->download(allocation_.get(), offset_of(range.first), range.count * byte_size(dtype_));
  return array;
}

std::string Buffer::digest() const {
  if (!memory_->is_on_host()) return quick_digest(read({0, elements_}).bytes);
  return quick_digest({static_cast<const u8*>(address()), elements_ * byte_size(dtype_)});
}

bool Buffer::is_worth_lending() const {
  constexpr size_t kParts = 64;
  const std::span bytes(static_cast<const u8*>(address()), elements_ * byte_size(dtype_));
  if (!memory_->is_on_host() || far_places_ || bytes.size() < Reply::InPlace::kLeastBytes)
    return false;
  // A thread that the call did not wait for would have time to finish what is lent.
  for (size_t part = kParts; part > 0; --part) {
    if (is_filled(bytes.first(bytes.size() * part / kParts).last(sizeof(u64)))) return false;
  }
  return true;
}

Reply::InPlace Buffer::lend() && {
  return {{static_cast<const u8*>(address()), elements_ * byte_size(dtype_)},
          std::move(allocation_)};
}

void Buffer::check_guards() const {
  if (memory_->is_on_host()) {
    const std::span whole(static_cast<const u8*>(allocation_.get()), total_bytes());
    return require_intact(whole.first(guard_), whole.last(guard_));
  }
  require_intact(memory_->download(allocation_.get(), 0, guard_),
                 memory_->download(allocation_.get(), offset_of(elements_), guard_));
}

Array Buffer::check_guards_and_read() const {
  if (far_places_) {
    check_guards();
    Array array(dtype_, {0});
    for (const u64 place : *far_places_) array.append(read({place, 1}));
    return array;
  }
  if (memory_->is_on_host() || total_bytes() > kLargestSingleCopy) {
    check_guards();
    return read({0, elements_});
  }
  const std::vector<u8> whole = memory_->download(allocation_.get(), 0, total_bytes());
  require_intact(std::span(whole).first(guard_), std::span(whole).last(guard_));
  Array array(dtype_, {elements_});
  std::copy_n(whole.data() + guard_, array.bytes.size(), array.bytes.begin());
  return array;
}

void Buffer::check_unchanged(const Array& written, const std::string& culprit) const {
  if (check_guards_and_read().bytes != written.bytes)
    throw PluginRefusal(CONFORM_ERROR, fmt::format("{} changed {}", culprit, role_));
}

void Buffer::require_intact(std::span<const u8> before, std::span<const u8> after) const {
  if (!is_filled(after)) {
    const auto reach = after.rend() - std::find_if(after.rbegin(), after.rend(), is_written);
    throw GuardWritten(fmt::format("buffer overrun: it wrote up to {} past the end of {}",
                                   counted(reach, "byte"), role_));
  }
  if (!is_filled(before)) {
    const auto reach = before.end() - std::find_if(before.begin(), before.end(), is_written);
    throw GuardWritten(fmt::format("buffer underrun: it wrote up to {} before the start of {}",
                                   counted(reach, "byte"), role_));
  }
}

}  // namespace conform
