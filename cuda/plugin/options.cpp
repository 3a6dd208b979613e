#include "plugin/options.hpp"

#include <charconv>
#include <string>

#include "planning/failure.hpp"

namespace conform::gpu {

Accuracy parse_accuracy(std::string_view impl) {
  if (impl.empty() || impl == "strict") return Accuracy::strict;
  if (impl == "fast") return Accuracy::fast;
  throw Failure(CONFORM_INVALID,
                "--impl=" + std::string(impl) + " is no accuracy class; use strict or fast");
}

int parse_device_ordinal(std::string_view device) {
  if (device.empty() || device == "cuda") return 0;
  constexpr std::string_view prefix = "cuda:";
  const std::string_view digits = device.substr(device.starts_with(prefix) ? prefix.size() : 0);
  const char* end = digits.data() + digits.size();
  int ordinal = 0;
  const auto parsed = std::from_chars(digits.data(), end, ordinal);
  if (parsed.ec != std::errc{} || parsed.ptr != end || ordinal < 0) {
    throw Failure(CONFORM_INVALID, "--device=" + std::string(device) +
                                       " names no CUDA device; use cuda, N or cuda:N");
  }
  return ordinal;
}

}  // namespace conform::gpu
