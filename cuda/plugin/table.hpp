// The plug-in ABI over a Device.
#pragma once

#include <conform/plugin.h>

#include <memory>

#include "plugin/device.hpp"

namespace conform::gpu {

using DeviceOpener = std::unique_ptr<Device> (*)(int ordinal);

conform_status open_backend(DeviceOpener opener, const conform_options* options,
                            conform_description* description, void** state,
                            conform_message* message);

conform_plugin table_with(decltype(conform_plugin::open) open);

template <DeviceOpener opener>
const conform_plugin* plugin_table() {
  static const conform_plugin table =
      table_with([](auto... arguments) { return open_backend(opener, arguments...); });
  return &table;
}

}  // namespace conform::gpu
