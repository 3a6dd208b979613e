// A call in the ABI's terms, bound to its buffers.
#pragma once

#include <conform/plugin.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/drivers/plugin/buffer.hpp"

namespace conform {

// Where an array is: a view into a buffer.
struct Place {
  const Buffer* buffer = nullptr;
  DType dtype = DType::u8;
  Shape shape;
  View view;
};

// What the buffer of a captured fold value holds.
Array fold_value_array(Int value);

// A conform_request, with the memory that it points to.
class BoundRequest {
 public:
  // `value` is the buffer of a captured fold value, or null.
  BoundRequest(const Call& call, const Place& key, const Place& out, const Buffer* value,
               std::optional<std::string> variant);
  BoundRequest(const BoundRequest&) = delete;
  BoundRequest& operator=(const BoundRequest&) = delete;
  ~BoundRequest() = default;

  [[nodiscard]] const conform_request* get() const { return &request_; }

 private:
  // Each is an allocation of its own, so that a memory checker sees an index of -1.
  struct Extents {
    std::vector<std::int64_t> shape = std::vector<std::int64_t>(CONFORM_MAX_RANK);
    std::vector<std::int64_t> strides = std::vector<std::int64_t>(CONFORM_MAX_RANK);
  };

  static conform_array describe(const Place& place, Extents& extents);

  std::optional<std::string> algorithm_;
  std::optional<std::string> variant_;
  std::vector<double> more_;
  Extents key_extents_;
  Extents out_extents_;
  conform_request request_{};
};

}  // namespace conform
