#pragma once

#include <conform/plugin.h>

#include <stdexcept>
#include <string>

namespace conform::gpu {

// Leaves the plug-in as its status and message.
class Failure : public std::runtime_error {
 public:
  Failure(conform_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}

  conform_status status() const { return status_; }

 private:
  conform_status status_;
};

}  // namespace conform::gpu
