// A plug-in's memory, whichever kind its table offers: the host's own, addresses or handles.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "harness/drivers/plugin/library.hpp"

namespace conform {

class PluginMemory {
 public:
  // An address or a handle, never null. It must not outlive its PluginMemory.
  using Allocation = std::unique_ptr<void, std::function<void(void*)>>;

  // `exact` is for a memory checker: each allocation is new, and has just the size asked for.
  PluginMemory(PluginLibrary& plugin, bool exact);
  PluginMemory(const PluginMemory&) = delete;
  PluginMemory& operator=(const PluginMemory&) = delete;
  ~PluginMemory() { free_idle(); }

  [[nodiscard]] bool is_exact() const { return exact_; }
  [[nodiscard]] bool is_on_host() const { return kind_ == Kind::host; }
  [[nodiscard]] bool has_handles() const { return kind_ == Kind::handles; }

  // These throw PluginRefusal, with CONFORM_OUT_OF_MEMORY or CONFORM_ERROR. An allocation may hold
  // what an earlier one left behind.
  Allocation allocate(size_t bytes);
  // For one of which little is touched. On the host, the rest takes no memory.
  Allocation reserve(size_t bytes);
  void fill(void* allocation, size_t offset, size_t count);
  void upload(void* allocation, size_t offset, std::span<const u8> bytes);
  std::vector<u8> download(void* allocation, size_t offset, size_t count);

 private:
  enum class Kind { host, addresses, handles };

  void* allocate_new(size_t bytes);
  void* reuse_or_allocate(size_t bytes);
  void keep_or_free(void* allocation, size_t bytes);
  void free(void* allocation);
  void free_idle();

  PluginLibrary& plugin_;
  Kind kind_;
  bool exact_;
  std::multimap<size_t, void*> idle_;  // by size
  size_t idle_bytes_ = 0;
};

}  // namespace conform
