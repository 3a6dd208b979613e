#include "harness/drivers/plugin/description.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <utility>

namespace conform {
namespace {

static_assert(static_cast<int>(Op::bernoulli) == CONFORM_OP_BERNOULLI &&
                  static_cast<int>(DType::i64) == CONFORM_I64,
              "Op and DType are numbered as in the ABI");

constexpr std::uint32_t kKnownTraitBits =
    CONFORM_TRAIT_VIEWS | CONFORM_TRAIT_WINDOWS | CONFORM_TRAIT_ALGORITHMS;

void add_support(const conform_support& support, Description& ours) {
  if (support.op < 0 || static_cast<size_t>(support.op) >= operations().size()) {
    ours.ignored.push_back(fmt::format("the operation numbered {}", support.op));
    return;
  }
  const auto op = static_cast<Op>(support.op);
  if (gives_keys(op)) {
    ours.features.insert({op});
    return;
  }
  for (int dtype = 0; dtype <= CONFORM_I64; ++dtype) {
    if ((support.dtypes & CONFORM_DTYPE_BIT(dtype)) != 0)
      ours.features.insert({op, static_cast<DType>(dtype)});
  }
  if (const auto unknown = support.dtypes & ~(CONFORM_ALL_FLOATS | CONFORM_ALL_INTEGERS))
    ours.ignored.push_back(fmt::format("the dtype bits {:#x} of {}", unknown, name(op)));
  if (support.dtypes == 0)
    ours.ignored.push_back(fmt::format("{}, which is listed with no dtype", name(op)));
}

}  // namespace

Description plugin_description(const conform_description& theirs, bool has_graphs) {
  const auto text = [](const char* maybe) { return std::string(maybe != nullptr ? maybe : ""); };
  Description ours{
      .name = text(theirs.name),
      .version = text(theirs.version),
      .device = text(theirs.device),
      .note = text(theirs.note),
      .normal = theirs.normal == CONFORM_NORMAL_FAST ? NormalClass::fast : NormalClass::strict,
      .seed_bits = theirs.seed_bits == 0 ? 64 : theirs.seed_bits,
      .key_dtype = static_cast<DType>(std::clamp<int>(theirs.key_dtype, CONFORM_F16, CONFORM_I64)),
      .key_width = static_cast<u64>(std::max(theirs.key_width, 0)),
      .batching =
          theirs.batching == CONFORM_BATCHING_EQUAL_RANK ? Batching::equal_rank : Batching::vmap};
  ours.batches = theirs.batching != CONFORM_BATCHING_NONE;
  for (size_t i = 0; theirs.declines != nullptr && i < theirs.decline_count; ++i)
    ours.declines.push_back(text(theirs.declines[i]));
  if (const auto ends = parse_enum<UnitInterval>(text(theirs.unit_interval))) {
    ours.unit_interval = *ends;
  } else if (theirs.unit_interval != nullptr) {
    ours.ignored.push_back("the unit interval " + text(theirs.unit_interval));
  }
  // A sanitizer in the plug-in sees this copy, and so a count that is too great.
  const std::vector ops(theirs.ops, theirs.ops + (theirs.ops != nullptr ? theirs.op_count : 0));
  for (const auto& support : ops) add_support(support, ours);
  for (size_t i = 0; theirs.variants != nullptr && i < theirs.variant_count; ++i)
    ours.variants.push_back(text(theirs.variants[i]));

  const bool views = (theirs.traits & CONFORM_TRAIT_VIEWS) != 0;
  const bool windows = (theirs.traits & CONFORM_TRAIT_WINDOWS) != 0;
  // A key that is picked from a batch is a view into it.
  for (const auto& [has, trait] :
       {std::pair(views, Trait::views),
        {windows, Trait::windows},
        {views && windows, Trait::far_views},
        {(theirs.traits & CONFORM_TRAIT_ALGORITHMS) != 0, Trait::algorithms},
        {!ours.variants.empty(), Trait::variants},
        {has_graphs, Trait::replay},
        {has_graphs && views, Trait::programs}}) {
    if (has) ours.traits.insert(trait);
  }
  if (const auto unknown = theirs.traits & ~kKnownTraitBits)
    ours.ignored.push_back(fmt::format("the trait bits {:#x}", unknown));
  return ours;
}

}  // namespace conform
