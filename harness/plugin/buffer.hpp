// Memory that the host owns on a plug-in's device: pre-filled, and between two guards.
#pragma once

#include <memory>

#include "harness/plugin/library.hpp"

namespace conform {

class Buffer {
 public:
  // `guard` is a multiple of 256 bytes, up to 2^16. Throws PluginRefusal if memory is short.
  // Without `prefilled`, only the guards are filled.
  Buffer(const PluginLibrary& plugin, DType dtype, u64 elements, size_t guard,
         bool prefilled = true);

  [[nodiscard]] void* address(u64 element = 0) const;

  void fill();
  void write(const Array& array);
  [[nodiscard]] Array read(Range range) const;
  [[nodiscard]] Array read() const { return read({0, elements_}); }

  // The quick_digest of its bytes, with no copy where they are in host memory.
  [[nodiscard]] std::string digest() const;

  // Throws PluginRefusal if a guard was written to. `what` is the buffer's role.
  void check_guards(const std::string& what) const;

 private:
  void fill(size_t offset, size_t count);
  void upload(size_t offset, std::span<const u8> bytes);
  [[nodiscard]] std::vector<u8> download(size_t offset, size_t count) const;

  const PluginLibrary* plugin_;
  DType dtype_;
  u64 elements_;
  size_t guard_;
  std::unique_ptr<void, std::function<void(void*)>> memory_;
};

}  // namespace conform
