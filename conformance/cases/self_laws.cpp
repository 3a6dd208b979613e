#include "conformance/cases/self_laws.hpp"

#include <fmt/format.h>

#include "conformance/compare/resolution.hpp"
#include "conformance/compare/tensor.hpp"
#include "vectors/encoding/text.hpp"

namespace conform {
namespace {

// What each key of a batch gave.
class Rows {
 public:
  Rows(Probe& probe, const Call& call) : count_(key_count(call)), all_(probe.get(call)) {
    if (call.op != Op::split || probe.profile.batching == Batching::vmap) return;
    const u64 words = probe.profile.key_width;
    const Array by_child = all_;
    for (u64 at = 0; at < all_.size(); ++at)
      all_.set(
          at,
          by_child[(at / words % call.num * count_ + at / words / call.num) * words + at % words]);
  }

  [[nodiscard]] u64 length() const { return all_.size() / count_; }
  Array operator[](u64 row) const { return all_.slice({row * length(), length()}); }

 private:
  u64 count_;
  Array all_;
};

// The call that one key of the batch stands for. Empty where rows share a key.
std::optional<Call> call_of_row(const Profile& profile, Call call, u64 row) {
  Shape batch = call.batch_shape();
  while (profile.batching == Batching::equal_rank && !batch.empty() && batch.back() == 1)
    batch.pop_back();
  call.key = call.key.slice({row * profile.key_width, profile.key_width});
  if (gives_keys(call.op)) return call;
  if (!std::equal(batch.begin(), batch.end(), call.shape.begin())) return std::nullopt;
  call.shape.erase(call.shape.begin(), call.shape.begin() + std::ssize(batch));
  return call;
}

void require_row_as_alone(Probe& probe, const Call& call, const Rows& rows, u64 row) {
  constexpr u64 kBitsToTrace = 20;
  const Array alone = probe.get(call_of_row(probe.profile, call, row).value());
  if (alone.bytes == rows[row].bytes) return;
  std::string claim = fmt::format(
      "each key of a batch gives what it would alone, and that of row {} does not", grouped(row));
  const bool can_trace =
      gives_keys(call.op) || rows.length() * bits_in_a_value(call.feature()) >= kBitsToTrace;
  for (u64 other = 0; can_trace && other < key_count(call); ++other) {
    if (other == row || rows[other] != rows[row]) continue;
    claim += fmt::format("; it has the values of row {}", grouped(other));
    break;
  }
  // The failure is to be of the batched call.
  probe.get(call);
  probe.same(claim, alone, rows[row], kUnlikeAlone);
}

}  // namespace

void require_rows_as_alone(Probe& probe, const Call& call) {
  const u64 count = key_count(call);
  if (count == 0 || !call_of_row(probe.profile, call, 0))
    Probe::skip(Skip::no_batching, "rows share a key");
  const Rows rows(probe, call);
  probe.result().compared += count * rows.length();
  const u64 words = probe.profile.key_width;
  // A prime, or half of a few, so that a key comes to another lane.
  const u64 shift = count > 37 ? 37 : count / 2;
  Call turned = call;
  turned.key = call.key.slice({shift * words, (count - shift) * words});
  turned.key.append(call.key.slice({0, shift * words}));
  turned.key.shape = call.key.shape;
  const Rows others(probe, turned);
  for (u64 row = 0; row < count; ++row) {
    const u64 place = (row + count - shift) % count;
    if (rows[row] == others[place]) continue;
    require_row_as_alone(probe, call, rows, row);
    require_row_as_alone(probe, turned, others, place);
  }
  for (const u64 row : std::set<u64>{0, count / 2, count - 1})
    require_row_as_alone(probe, call, rows, row);
}

void require_distinct_children(Probe& probe, const Call& call) {
  // An edit of a batch may have put one parent in twice.
  const std::vector<Array> parents = unstack_keys(call.key);
  std::map<std::vector<u8>, std::string> seen;
  for (const Array& parent : parents)
    seen.emplace(parent.bytes, parents.size() == 1 ? "its parent" : "a parent");
  if (seen.size() < parents.size() || parents.empty())
    Probe::skip(Skip::no_batching, "two parents are equal");
  const Rows rows(probe, call);
  probe.result().compared += parents.size() * rows.length();
  for (u64 row = 0; row < parents.size(); ++row) {
    const Array children = rows[row];
    for (u64 child = 0; child < static_cast<u64>(call.num); ++child) {
      const std::string label =
          "child " + grouped(child) + (parents.size() == 1 ? "" : " of key " + grouped(row));
      const u64 words = probe.profile.key_width;
      const auto [first, is_new] =
          seen.emplace(children.slice({child * words, words}).bytes, label);
      if (!is_new)
        probe.require_but_for_chance(
            false, fmt::format("in one split, {} is equal to {}", label, first->second),
            kEqualKeys);
    }
  }
}

void require_same_among_more(Probe& probe, const Call& call) {
  // What is in the last tile of one split is then in a whole tile of the other.
  const Array more =
      probe.get(split_call(call.key, call.num + std::max<std::int64_t>(call.num, 67)));
  const size_t axis = probe.profile.batching == Batching::vmap ? call.key.shape.size() - 1 : 0;
  probe.same("a child is the same among fewer siblings",
             take(more, axis, {0, static_cast<u64>(call.num)}), probe.get(call), kSiblingsMatter);
}

SelfLaw self_law_of(const Failure& failure) {
  static const std::map<std::string, SelfLaw> laws{{kUnlikeAlone, require_rows_as_alone},
                                                   {kEqualKeys, require_distinct_children},
                                                   {kSiblingsMatter, require_same_among_more}};
  const auto found = laws.find(failure.grounds);
  return failure.symptom != Symptom::law_broken || found == laws.end() ? nullptr : found->second;
}

}  // namespace conform
