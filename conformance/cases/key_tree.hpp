// The keys that a case derives from one another. A failure of two of them says how each was made.
#pragma once

#include "conformance/cases/probe.hpp"

namespace conform {

// Each member that adds a key returns its number, from 0 on.
class KeyTree {
 public:
  explicit KeyTree(Probe& probe) : probe_(probe) {}

  size_t add_root(Array key);
  // For a key that the case has made itself, as in a batch.
  size_t add(size_t parent, Derivation step, Array key);
  size_t add_seed(Int seed);
  size_t add_child(size_t parent, std::int64_t num, u64 child);
  // Returns the number of the first.
  size_t add_children(size_t parent, std::int64_t num);
  size_t add_fold(size_t parent, Int value);
  // The next key of a draw that has just been made.
  size_t add_next(size_t parent, const Call& draw);

  [[nodiscard]] size_t size() const { return nodes_.size(); }
  [[nodiscard]] const Array& key(size_t number) const { return nodes_[number].key; }

  // The two are equal or, with a sampler, their draws of this length have a stretch in common.
  void report(size_t one, size_t other, const std::string& complaint,
              std::optional<Feature> sampler = {}, u64 length = 0) const;
  // Of the keys from `first` on. Where two are equal, `batches` are the calls that may be at fault.
  void require_distinct(const std::string& what, size_t first = 0,
                        const std::vector<Call>& batches = {}) const;

 private:
  struct Node {
    std::optional<size_t> parent;
    std::optional<Derivation> step;
    Array key;
  };

  size_t add(Node node);
  [[nodiscard]] Lineage lineage(size_t number) const;

  Probe& probe_;
  std::vector<Node> nodes_;
};

}  // namespace conform
