#include "harness/drivers/plugin/memory.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <optional>
#include <string>

namespace conform {
namespace {

constexpr size_t kAlignment = 256;
// Device allocations up to this size are rounded up to a power of two, and reused.
constexpr size_t kLargestReused = size_t{1} << 26;
constexpr size_t kMostIdleBytes = size_t{1} << 28;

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

// A memory entry sees no request, so none of its statuses may pass for the refusal of one. Any of
// them may find memory short, since OpenCL commits a buffer at its first use.
template <class Entry, class... Arguments>
void invoke_memory_entry(PluginLibrary& plugin, const char* action, Entry entry,
                         Arguments... arguments) {
  try {
    plugin.invoke(entry, arguments...);
  } catch (const PluginRefusal& refusal) {
    if (refusal.status == CONFORM_OUT_OF_MEMORY) throw;
    throw PluginRefusal(CONFORM_ERROR,
                        fmt::format("it could not {} a buffer: {}", action, refusal.what()));
  }
}

PluginRefusal no_memory_for(size_t bytes) {
  return {CONFORM_OUT_OF_MEMORY, fmt::format("memory is short for a buffer of {:.3g} GiB",
                                             static_cast<double>(bytes) * 0x1p-30)};
}

u8* byte_at(void* address, size_t offset) { return static_cast<u8*>(address) + offset; }

}  // namespace

PluginMemory::PluginMemory(PluginLibrary& plugin, bool exact)
    : plugin_(plugin),
      kind_(plugin.table().allocate_handle != nullptr ? Kind::handles
            : plugin.table().allocate != nullptr      ? Kind::addresses
                                                      : Kind::host),
      exact_(exact) {}

PluginMemory::Allocation PluginMemory::allocate(size_t bytes) {
  bytes = std::max<size_t>(bytes, 1);
  if (!exact_ && !is_on_host() && bytes <= kLargestReused) {
    const size_t rounded = std::bit_ceil(bytes);
    try {
      return {reuse_or_allocate(rounded),
              [this, rounded](void* owned) { keep_or_free(owned, rounded); }};
    } catch (const PluginRefusal& refusal) {
      if (refusal.status != CONFORM_OUT_OF_MEMORY) throw;
    }
  }
  // Reuse must not cost a case its memory.
  free_idle();
  try {
    return {allocate_new(bytes), [this](void* owned) { free(owned); }};
  } catch (const PluginRefusal& refusal) {
    if (refusal.status != CONFORM_OUT_OF_MEMORY) throw;
    throw no_memory_for(bytes);
  }
}

PluginMemory::Allocation PluginMemory::reserve(size_t bytes) {
  if (!is_on_host()) return allocate(bytes);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) throw no_memory_for(bytes);
  return {memory, [bytes](void* owned) { munmap(owned, bytes); }};
}

void* PluginMemory::allocate_new(size_t bytes) {
  if (is_on_host()) return allocate_on_host(bytes);
  void* allocation = nullptr;
  invoke_memory_entry(plugin_, "allocate",
                      has_handles() ? &conform_plugin::allocate_handle : &conform_plugin::allocate,
                      bytes, &allocation);
  if (allocation == nullptr)
    throw PluginRefusal(CONFORM_ERROR, "it allocated a buffer, but gave NULL for it");
  return allocation;
}

void* PluginMemory::reuse_or_allocate(size_t bytes) {
  const auto idle = idle_.extract(bytes);
  if (!idle) return allocate_new(bytes);
  idle_bytes_ -= bytes;
  return idle.mapped();
}

void PluginMemory::keep_or_free(void* allocation, size_t bytes) {
  if (idle_bytes_ + bytes > kMostIdleBytes) free_idle();
  idle_.emplace(bytes, allocation);
  idle_bytes_ += bytes;
}

void PluginMemory::free(void* allocation) {
  if (is_on_host()) return std::free(allocation);
  plugin_.dispose(has_handles() ? &conform_plugin::free_handle : &conform_plugin::free, allocation);
}

void PluginMemory::free_idle() {
  for (const auto& [bytes, allocation] : idle_) free(allocation);
  idle_.clear();
  idle_bytes_ = 0;
}

void PluginMemory::fill(void* allocation, size_t offset, size_t count) {
  if (count == 0) return;
  if (is_on_host()) {
    std::memset(byte_at(allocation, offset), kFillByte, count);
  } else if (plugin_.table().fill != nullptr) {
    invoke_memory_entry(plugin_, "fill", &conform_plugin::fill, allocation, offset, kFillByte,
                        count);
  } else {
    static const std::vector<u8> pattern(size_t{1} << 24, kFillByte);
    for (size_t done = 0; done < count; done += pattern.size()) {
      upload(allocation, offset + done,
             std::span(pattern).first(std::min(pattern.size(), count - done)));
    }
  }
}

void PluginMemory::upload(void* allocation, size_t offset, std::span<const u8> bytes) {
  if (bytes.empty()) return;
  if (is_on_host()) {
    std::memcpy(byte_at(allocation, offset), bytes.data(), bytes.size());
  } else if (has_handles()) {
    invoke_memory_entry(plugin_, "upload to", &conform_plugin::upload_at, allocation, offset,
                        bytes.data(), bytes.size());
  } else {
    invoke_memory_entry(plugin_, "upload to", &conform_plugin::upload, byte_at(allocation, offset),
                        bytes.data(), bytes.size());
  }
}

std::vector<u8> PluginMemory::download(void* allocation, size_t offset, size_t count) {
  if (count == 0) return {};
  if (is_on_host()) return {byte_at(allocation, offset), byte_at(allocation, offset + count)};
  std::vector<u8> bytes(count);
  if (has_handles()) {
    invoke_memory_entry(plugin_, "download from", &conform_plugin::download_at, bytes.data(),
                        allocation, offset, count);
  } else {
    invoke_memory_entry(plugin_, "download from", &conform_plugin::download, bytes.data(),
                        byte_at(allocation, offset), count);
  }
  return bytes;
}

}  // namespace conform
