// Gives findings to broken laws of related keys, where there is no oracle.
#pragma once

#include "conformance/cases/probe.hpp"

namespace conform {

void investigate_related_keys(const Session& session, RunResult& run);

}  // namespace conform
