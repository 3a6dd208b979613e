// One kernel launch, as a value that a GPU or the emulator can carry out. C++17, for nvcc.
#pragma once

#include <variant>

#include "kernels/bodies.hpp"
#include "kernels/fast_math.hpp"
#include "kernels/float_formats.hpp"
#include "kernels/samplers.hpp"
#include "kernels/strict_math.hpp"

namespace conform::gpu {

// The kernels are compiled for thread blocks up to this size.
constexpr uint32_t kMaxThreads = 256;

struct Grid {
  uint32_t width, height;  // in thread blocks
  uint32_t threads;        // in each of them
};

template <class... Samplers>
using BodyWith =
    std::variant<WriteKey, DeriveKeys, BulkDraw<Samplers>..., GeneralDraw<Samplers>...>;

// Each alternative is one kernel.
using Body =
    BodyWith<Bits<uint8_t>, Bits<uint16_t>, Bits<uint32_t>, Bits<uint64_t>, Randint<uint8_t>,
             Randint<uint16_t>, Randint<uint32_t>, Randint<uint64_t>, Uniform<F16>, Uniform<BF16>,
             Uniform<F32>, Uniform<F64>, Normal<F16, StrictMath>, Normal<BF16, StrictMath>,
             Normal<F32, StrictMath>, Normal<F64, StrictMath>, Normal<F16, FastMath>,
             Normal<BF16, FastMath>, Normal<F32, FastMath>>;

struct Launch {
  Grid grid;
  Body body;
};

}  // namespace conform::gpu
