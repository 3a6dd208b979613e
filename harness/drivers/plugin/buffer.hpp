// An array that the host owns on a plug-in's device, between two guards.
#pragma once

#include <cstddef>
#include <span>
#include <stdexcept>
#include <string>

#include "conformance/backend/view.hpp"
#include "harness/drivers/plugin/memory.hpp"

namespace conform {

// A plug-in wrote into a guard.
struct GuardWritten : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Buffer {
 public:
  // `role` names it in messages. `guard` is a multiple of 256 bytes; exact memory has no guards.
  // It holds nothing defined until `fill`, `fill_guards` or `write`.
  Buffer(PluginMemory& memory, std::string role, DType dtype, u64 elements, size_t guard);
  // For an array in a view. If that is far, the members below touch only the guards and the view's
  // own elements, which stand for all.
  Buffer(PluginMemory& memory, std::string role, DType dtype, const View& view, const Shape& shape,
         size_t guard);

  // Where an element is. Of these two, the one that does not suit the memory is null.
  [[nodiscard]] void* address(u64 element = 0) const;
  [[nodiscard]] conform_location location(u64 element = 0) const;

  // Each of these three also fills the guards. `array` has all the buffer's elements.
  void fill();
  void fill_guards();
  void write(const Array& array);

  [[nodiscard]] Array read(Range range) const;
  // The quick_digest of its bytes, with no copy where they are in host memory.
  [[nodiscard]] std::string digest() const;

  // Whether it is in host memory, written throughout, and large enough that a copy costs something.
  [[nodiscard]] bool is_worth_lending() const;
  // Of such a buffer: its elements, with no copy.
  [[nodiscard]] Reply::InPlace lend() &&;

  // These throw GuardWritten.
  void check_guards() const;
  [[nodiscard]] Array check_guards_and_read() const;
  // Also throws PluginRefusal, unless it still holds `written`.
  void check_unchanged(const Array& written, const std::string& culprit) const;

 private:
  [[nodiscard]] size_t offset_of(u64 element) const;
  [[nodiscard]] size_t total_bytes() const { return offset_of(elements_) + guard_; }
  void require_intact(std::span<const u8> before, std::span<const u8> after) const;

  PluginMemory* memory_;
  std::string role_;
  DType dtype_;
  u64 elements_;
  size_t guard_;
  std::optional<std::vector<u64>> far_places_;
  PluginMemory::Allocation allocation_;
};

// Runs `work`. If the plug-in refuses it, `inspect` runs before the refusal is passed on, and what
// that throws takes its place. A device that has just failed may be past inspection, which is no
// news.
template <class Work, class Inspect>
void inspect_if_refused(const Work& work, const Inspect& inspect) {
  try {
    work();
  } catch (const PluginRefusal& refusal) {
    try {
      inspect();
    } catch (const GuardWritten& written) {
      throw GuardWritten(written.what() + std::string(", and then answered: ") + refusal.what());
    } catch (const PluginRefusal&) {
      if (refusal.status != CONFORM_ERROR) throw;
    }
    throw;
  }
}

}  // namespace conform
