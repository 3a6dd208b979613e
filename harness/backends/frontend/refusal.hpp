#pragma once

#include <stdexcept>
#include <string>

#include "conform/plugin.h"

namespace conform::backends {

// Why a call is not served. The entry points turn it into a status and a message.
class Refusal : public std::runtime_error {
 public:
  Refusal(conform_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}

  conform_status status() const { return status_; }

 private:
  conform_status status_;
};

}  // namespace conform::backends
