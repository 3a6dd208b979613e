#include "harness/plugin/buffer.hpp"

#include <fmt/format.h>

#include <fstream>

#include "vectors/digest.hpp"

namespace conform {
namespace {

constexpr size_t kAlignment = 256;

std::optional<u64> number_in(const char* file) {
  u64 number = 0;
  return std::ifstream(file) >> number ? std::optional(number) : std::nullopt;
}

// What can be touched before the kernel, or a container's limit, kills the process.
u64 available_host_bytes() {
  u64 available = UINT64_MAX;
  std::ifstream meminfo("/proc/meminfo");
  for (std::string word; meminfo >> word;) {
    if (word == "MemAvailable:" && meminfo >> available) available *= 1024;
  }
  for (const char* file :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    available = std::min(available, number_in(file).value_or(UINT64_MAX));
  }
  return available;
}

void* allocate_on_host(size_t bytes) {
  // Linux grants more than it has, so a large request is held against what is free.
  const bool fits = bytes < size_t{1} << 28 || bytes < available_host_bytes() / 4 * 3;
  void* memory = nullptr;
  if (!fits || posix_memalign(&memory, kAlignment, bytes) != 0)
    throw PluginRefusal(CONFORM_OUT_OF_MEMORY, "");
  return memory;
}

}  // namespace

Buffer::Buffer(const PluginLibrary& plugin, DType dtype, u64 elements, size_t guard, bool prefilled)
    : plugin_(&plugin), dtype_(dtype), elements_(elements), guard_(guard) {
  const size_t bytes = std::min(elements, u64{1} << 56) * byte_size(dtype) + 2 * guard;
  try {
    if (plugin.table().allocate == nullptr) {
      memory_ = {allocate_on_host(bytes), std::free};
    } else {
      void* memory = nullptr;
      plugin.invoke(&conform_plugin::allocate, bytes, &memory);
      memory_ = {memory, [&plugin](void* owned) { plugin.let_go(&conform_plugin::free, owned); }};
    }
  } catch (const PluginRefusal& refusal) {
    if (refusal.status != CONFORM_OUT_OF_MEMORY) throw PluginRefusal(CONFORM_ERROR, refusal.what());
    throw PluginRefusal(refusal.status, fmt::format("memory is short for a buffer of {:.0f} GiB",
                                                    static_cast<double>(bytes) * 0x1p-30));
  }
  if (prefilled) {
    fill();
  } else {
    fill(0, guard);
    fill(bytes - guard, guard);
  }
}

void* Buffer::address(u64 element) const {
  return static_cast<u8*>(memory_.get()) + guard_ + element * byte_size(dtype_);
}

void Buffer::upload(size_t offset, std::span<const u8> bytes) {
  u8* target = static_cast<u8*>(memory_.get()) + offset;
  if (plugin_->table().upload == nullptr) {
    std::copy(bytes.begin(), bytes.end(), target);
  } else if (!bytes.empty()) {
    plugin_->invoke(&conform_plugin::upload, target, bytes.data(), bytes.size());
  }
}

std::vector<u8> Buffer::download(size_t offset, size_t count) const {
  const u8* source = static_cast<const u8*>(memory_.get()) + offset;
  if (plugin_->table().download == nullptr) return {source, source + count};
  std::vector<u8> bytes(count);
  if (count > 0) plugin_->invoke(&conform_plugin::download, bytes.data(), source, count);
  return bytes;
}

void Buffer::fill(size_t offset, size_t count) {
  if (plugin_->table().upload == nullptr) {
    std::memset(static_cast<u8*>(memory_.get()) + offset, kFillByte, count);
    return;
  }
  static const std::vector<u8> pattern(size_t{1} << 24, kFillByte);
  for (size_t done = 0; done < count; done += pattern.size()) {
    upload(offset + done, std::span(pattern).first(std::min(pattern.size(), count - done)));
  }
}

void Buffer::fill() { fill(0, elements_ * byte_size(dtype_) + 2 * guard_); }

std::string Buffer::digest() const {
  if (plugin_->table().download != nullptr) return quick_digest(read().bytes);
  return quick_digest({static_cast<const u8*>(address()), elements_ * byte_size(dtype_)});
}

void Buffer::write(const Array& array) { upload(guard_, array.bytes); }

Array Buffer::read(Range range) const {
  Array array(dtype_, {0});
  array.shape = {range.count};
  array.bytes = download(guard_ + range.first * byte_size(dtype_), range.count * byte_size(dtype_));
  return array;
}

void Buffer::check_guards(const std::string& what) const {
  const auto written = [](u8 byte) { return byte != kFillByte; };
  static const std::vector<u8> intact(size_t{1} << 16, kFillByte);
  const std::vector<u8> after = download(guard_ + elements_ * byte_size(dtype_), guard_);
  if (!std::equal(after.begin(), after.end(), intact.begin())) {
    const auto reach = after.rend() - std::find_if(after.rbegin(), after.rend(), written);
    throw PluginRefusal(
        CONFORM_ERROR,
        fmt::format("buffer overrun: it wrote up to {} bytes past the end of {}", reach, what));
  }
  const std::vector<u8> before = download(0, guard_);
  if (!std::equal(before.begin(), before.end(), intact.begin())) {
    const auto reach = before.end() - std::find_if(before.begin(), before.end(), written);
    throw PluginRefusal(
        CONFORM_ERROR,
        fmt::format("buffer underrun: it wrote up to {} bytes before the start of {}", reach,
                    what));
  }
}

}  // namespace conform
