#include "conformance/cases/key_tree.hpp"

#include <fmt/format.h>

#include "conformance/cases/self_laws.hpp"
#include "conformance/compare/dependence.hpp"
#include "conformance/compare/tensor.hpp"

namespace conform {

size_t KeyTree::add(Node node) {
  node.key.shape = {node.key.size()};
  if (node.step) node.step->call.key = {};
  nodes_.push_back(std::move(node));
  return nodes_.size() - 1;
}

size_t KeyTree::add_root(Array key) { return add({.key = std::move(key)}); }

size_t KeyTree::add(size_t parent, Derivation step, Array key) {
  return add({parent, std::move(step), std::move(key)});
}

size_t KeyTree::add_seed(Int seed) {
  return add({.step = Derivation{key_call(seed)}, .key = probe_.get(key_call(seed))});
}

size_t KeyTree::add_child(size_t parent, std::int64_t num, u64 child) {
  const Call call = split_call(key(parent), num);
  return add(parent, {call, child}, unstack_keys(probe_.get(call))[child]);
}

size_t KeyTree::add_children(size_t parent, std::int64_t num) {
  const size_t first = size();
  const Call call = split_call(key(parent), num);
  for (Array& child : unstack_keys(probe_.get(call)))
    add(parent, {call, size() - first}, std::move(child));
  return first;
}

size_t KeyTree::add_fold(size_t parent, Int value) {
  const Call call = fold_in_call(key(parent), value);
  return add(parent, {call}, probe_.get(call));
}

size_t KeyTree::add_next(size_t parent, const Call& draw) {
  return add(parent, {draw}, probe_.next_key());
}

Lineage KeyTree::lineage(size_t number) const {
  Lineage found;
  for (std::optional<size_t> at = number; at; at = nodes_[*at].parent) {
    if (const auto& step = nodes_[*at].step) {
      found.steps.push_back(*step);
    } else {
      found.root = key(*at);
    }
  }
  std::ranges::reverse(found.steps);
  return found;
}

void KeyTree::report(size_t one, size_t other, const std::string& complaint,
                     std::optional<Feature> sampler, u64 length) const {
  probe_.report_relatives({lineage(one), lineage(other), sampler, length}, complaint);
}

void KeyTree::require_distinct(const std::string& what, size_t first,
                               const std::vector<Call>& batches) const {
  Array keys(probe_.profile.key_dtype, {0});
  for (size_t number = first; number < size(); ++number) keys.append(key(number));
  probe_.result().compared += keys.size();
  const auto equal = equal_keys(keys, probe_.profile.key_width);
  if (!equal) return;
  for (const Call& call : batches) suspect_batch(probe_, call);
  report(first + equal->first, first + equal->second,
         fmt::format("among {}, keys {} and {} are equal", what, equal->first, equal->second));
}

}  // namespace conform
