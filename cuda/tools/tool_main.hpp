// What the GPU tools share: --device, and conform's exit statuses.
#pragma once

#include <cstdio>
#include <span>
#include <string>
#include <string_view>

#include "device/runtime.hpp"
#include "planning/failure.hpp"
#include "plugin/options.hpp"

namespace conform::gpu {

// Selects the GPU and calls `measure` with its description. Gives 0 if that returns true, 1 if it
// returns false or CUDA fails, 2 for bad usage, and 3 without a GPU.
template <class Measure>
int tool_main(const char* name, int argc, char** argv, const Measure& measure) {
  try {
    constexpr std::string_view option = "--device=";
    int ordinal = 0;
    for (const std::string_view argument : std::span(argv + 1, argc - 1)) {
      if (!argument.starts_with(option)) {
        throw Failure(CONFORM_INVALID, "unknown argument " + std::string(argument) +
                                           "; usage: " + name + " [--device=N]");
      }
      ordinal = parse_device_ordinal(argument.substr(option.size()));
    }
    return measure(select_device(ordinal)) ? 0 : 1;
  } catch (const Failure& failure) {
    std::fprintf(stderr, "%s: %s\n", name, failure.what());
    if (failure.status() == CONFORM_INVALID) return 2;
    return failure.status() == CONFORM_ERROR ? 1 : 3;
  }
}

}  // namespace conform::gpu
