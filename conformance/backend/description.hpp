// What a backend says of itself, in its hello.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "conform/oracle/operation.hpp"
#include "vectors/encoding/names.hpp"

namespace conform {

enum class Trait {
  algorithms,
  views,
  windows,
  replay,
  variants,
  programs,
  autodiff,
  compiles_shapes,
  digests,
  next_key,
  far_views
};

constexpr auto names_of(Trait /*any*/) {
  return std::to_array<NameOf<Trait>>({{Trait::algorithms, "algorithms"},
                                       {Trait::views, "views"},
                                       {Trait::windows, "windows"},
                                       {Trait::replay, "replay"},
                                       {Trait::variants, "variants"},
                                       {Trait::programs, "programs"},
                                       {Trait::autodiff, "autodiff"},
                                       {Trait::compiles_shapes, "compiles_shapes"},
                                       {Trait::digests, "digests"},
                                       {Trait::next_key, "next_key"},
                                       {Trait::far_views, "far_views"}});
}

constexpr auto names_of(NormalClass /*any*/) {
  return std::to_array<NameOf<NormalClass>>(
      {{NormalClass::strict, "strict"}, {NormalClass::fast, "fast"}});
}

// Which ends of `uniform` on 0 to 1 can come.
enum class UnitInterval { with_zero, with_one, open, closed };

constexpr auto names_of(UnitInterval /*any*/) {
  return std::to_array<NameOf<UnitInterval>>({{UnitInterval::with_zero, "[0,1)"},
                                              {UnitInterval::with_one, "(0,1]"},
                                              {UnitInterval::open, "(0,1)"},
                                              {UnitInterval::closed, "[0,1]"}});
}

struct Description {
  std::string name;
  std::string version;
  std::string device;
  std::string note;
  std::set<Feature> features;
  std::set<Trait> traits;
  NormalClass normal = NormalClass::strict;
  int seed_bits = 64;
  std::vector<std::string> variants;
  // Only the profile `laws` asks for these.
  DType key_dtype = DType::u32;
  u64 key_width = 2;
  Batching batching = Batching::vmap;
  // What it lists that this release does not know, and so does not test. A phrase for each.
  std::vector<std::string> ignored;
  // What tells it from a backend of the same name: its --impl, and a digest of its code.
  std::string impl;
  std::string build;
  bool batches = true;  // or else it takes one key a call
  // Only the profile `laws` heeds these.
  std::vector<std::string> declines;  // rule ids, or globs of them
  UnitInterval unit_interval = UnitInterval::with_zero;

  [[nodiscard]] bool has(Trait trait) const { return traits.contains(trait); }
  bool operator==(const Description&) const = default;
};

}  // namespace conform
