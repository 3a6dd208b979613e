// The streams of different seeds or fold values. They are compared by their values, because two
// keys can differ and still give one stream.
#pragma once

#include "conformance/rules/sampling.hpp"

namespace conform::rules {

// Holds a run of any sampler.
inline constexpr u64 kStartOfStream = 128;

// Different numbers make keys whose draws differ.
struct OwnStreams {
  std::vector<Int> numbers;
  std::optional<Feature> sampler;  // or else the one that shows most
  u64 length = kStartOfStream;
  const char* noun = "seed";
  std::function<Call(Int)> key_for = key_call;
};

OwnStreams folds_of(const Array& key, std::vector<Int> values, u64 length = kStartOfStream);

// The backend may refuse a number that is outside `accepted`.
void require_own_streams(Probe& probe, const OwnStreams& claim, Bounds accepted, bool may_overlap);
// Of seeds.
void require_own_streams(Probe& probe, const OwnStreams& claim);

}  // namespace conform::rules
