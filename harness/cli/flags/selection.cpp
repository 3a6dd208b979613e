#include "harness/cli/flags/selection.hpp"

#include <fmt/format.h>

#include "conform/oracle/operation.hpp"

namespace conform::cli {
namespace {

Shard parse_shard(const std::string& text) {
  const auto parts = split_list(text, "/");
  if (parts.size() != 2) throw InputError("--shard takes I/N, such as 1/4");
  const Int count = parse_integer("the N of --shard=I/N", parts[1], 1, kMaxShards);
  return {static_cast<u64>(parse_integer("the I of --shard=I/N", parts[0], 1, count)),
          static_cast<u64>(count)};
}

std::set<Op> selected_ops(const std::vector<std::string>& lists) {
  std::vector<std::string> known;
  for (const Operation& described : operations()) known.push_back(name(described.op));
  std::set<Op> ops;
  for (const std::string& text : known_items("operation", lists, known))
    ops.insert(parse_op(text).value());
  return ops;
}

std::set<DType> selected_dtypes(const std::vector<std::string>& lists) {
  std::set<DType> all(kFloats.begin(), kFloats.end());
  all.insert(kIntegers.begin(), kIntegers.end());
  std::set<DType> dtypes;
  for (const std::string& text : known_items("dtype", lists, names_in(all)))
    dtypes.insert(parse_dtype(text).value());
  return dtypes;
}

}  // namespace

Selection SelectionFlags::resolve(Selection fallback) const {
  Selection selection = std::move(fallback);
  if (tier || !filters.empty() || !from.empty() || !to.empty()) {
    std::tie(selection.filters, selection.from, selection.to) = std::tie(filters, from, to);
    selection.shard.reset();
    selection.excludes.clear();
    selection.ops.clear();
    selection.dtypes.clear();
  }
  if (!ops.empty()) selection.ops = selected_ops(ops);
  if (!dtypes.empty()) selection.dtypes = selected_dtypes(dtypes);
  selection.excludes.insert(selection.excludes.end(), excludes.begin(), excludes.end());
  selection.tier = tier.value_or(selection.tier);
  selection.seed = seed.value_or(selection.seed);
  if (shard) selection.shard = shard;
  if (!variant.empty()) selection.variant = variant;
  return selection;
}

void add_selection_flags(Command& command, SelectionFlags& flags) {
  command
      .option("--seed", flags.seed, kAnySeed,
              "Where the cases' random inputs come from (default: 0)")
      .option("--filter", flags.filters, "Only cases whose id matches this glob; may be repeated")
      .option("--exclude", flags.excludes,
              "Not the cases whose id matches this glob; may be repeated")
      .option("--from", flags.from, "Start at the case with this id")
      .option("--to", flags.to, "Stop after the case with this id")
      .parsed("--shard", "I/N: only the I-th of N equal parts, counting from 1",
              [&flags](const std::string& text) { flags.shard = parse_shard(text); })
      .option("--variant", flags.variant, "Send every request to this variant of the backend");
}

void add_tier_flag(Command& command, SelectionFlags& flags) {
  command.option("--tier", flags.tier,
                 "quick (default), full or huge; each includes those before it");
}

void add_feature_flags(Command& command, SelectionFlags& flags) {
  command.option("--op", flags.ops, "Only the cases of these operations, such as split,uniform")
      .option("--dtype", flags.dtypes,
              "No case that draws another dtype than these, such as f32,u32");
}

std::vector<std::string> selection_words(const Selection& selection) {
  std::vector<std::string> words;
  if (selection.tier != Tier::quick) words.push_back("--tier=" + name(selection.tier));
  if (selection.seed != 0) words.push_back("--seed=" + decimal(selection.seed));
  if (selection.variant) words.push_back("--variant=" + *selection.variant);
  if (selection.shard)
    words.push_back(fmt::format("--shard={}/{}", selection.shard->index, selection.shard->count));
  for (const std::string& op : names_in(selection.ops)) words.push_back("--op=" + op);
  for (const std::string& dtype : names_in(selection.dtypes)) words.push_back("--dtype=" + dtype);
  for (const std::string& filter : selection.filters) words.push_back("--filter=" + filter);
  for (const std::string& exclude : selection.excludes) words.push_back("--exclude=" + exclude);
  if (!selection.from.empty()) words.push_back("--from=" + selection.from);
  if (!selection.to.empty()) words.push_back("--to=" + selection.to);
  return words;
}

}  // namespace conform::cli
