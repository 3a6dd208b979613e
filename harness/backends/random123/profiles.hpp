#pragma once

#include "frontend/job.hpp"

namespace conform::backends::random123 {

void run_torch(const Job& job);
void run_jax(Profile profile, const Job& job);

}  // namespace conform::backends::random123
