// A plug-in as a Backend. It runs only inside `conform serve`, never in the supervisor, and may
// leave a large output in place, as Reply says.
#pragma once

#include <memory>

#include "harness/drivers/plugin/library.hpp"

namespace conform {

std::unique_ptr<Backend> open_plugin(const std::filesystem::path& file,
                                     const PluginOptions& options);

}  // namespace conform
