// Says what is wrong with a sampler's draws where there is no oracle, and where in them.
#pragma once

#include "conformance/compare/draw_laws.hpp"
#include "conformance/diagnosis/identity.hpp"

namespace conform {

// Draws of a request that break a law.
struct Surveyed {
  const Profile& profile;
  const Request& request;
  UnitInterval unit_interval;
  DrawLaw law;
  const Draws& draws;
};

Identity identify(const Surveyed& surveyed);

// The elements of a draw that break the law while the others keep it.
struct DrawPart {
  std::string phrase;  // completes "only where"
  u64 from = 0;        // their least index, if they are all those from there on
};

std::optional<DrawPart> locate_breach(const Surveyed& surveyed);

}  // namespace conform
