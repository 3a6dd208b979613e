#include "device/cuda_device.hpp"
#include "plugin/table.hpp"

const conform_plugin* conform_get_plugin() {
  return conform::gpu::plugin_table<conform::gpu::open_cuda_device>();
}
