#include "conformance/cases/self_laws.hpp"

#include <fmt/format.h>

#include "conformance/cases/one_way.hpp"
#include "conformance/compare/dependence.hpp"
#include "conformance/compare/draw_laws.hpp"
#include "conformance/compare/resolution.hpp"
#include "conformance/compare/tensor.hpp"
#include "vectors/encoding/call_json.hpp"
#include "vectors/encoding/hex.hpp"
#include "vectors/encoding/text.hpp"
#include "vectors/inputs/layouts.hpp"
#include "vectors/inputs/parameters.hpp"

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
  [[nodiscard]] const Array& all() const { return all_; }
  Array operator[](u64 row) const { return all_.slice({row * length(), length()}); }
  [[nodiscard]] std::span<const u8> bytes(u64 row) const {
    const u64 size = all_.bytes.size() / count_;
    return std::span(all_.bytes).subspan(row * size, size);
  }

 private:
  u64 count_;
  Array all_;
};

// The call that one key of the batch stands for.
Call call_of_row(const Profile& profile, Call call, u64 row) {
  const auto axes = static_cast<std::ptrdiff_t>(keyed_axes_of(profile, call));
  call.key = call.key.slice({row * profile.key_width, profile.key_width});
  if (draws(call.op)) call.shape.erase(call.shape.begin(), call.shape.begin() + axes);
  return call;
}

void require_row_as_alone(Probe& probe, const Call& call, const Rows& rows, u64 row) {
  constexpr u64 kBitsToTrace = 20;
  const Call single = call_of_row(probe.profile, call, row);
  const Array alone = probe.get(single);
  if (alone.bytes == rows[row].bytes) return;
  std::string claim = fmt::format(
      "each key of a batch gives what it would alone, and that of row {} does not", grouped(row));
  const bool can_trace =
      gives_keys(call.op) || rows.length() * bits_in_a_value(call.feature()) >= kBitsToTrace;
  bool is_traced = false;
  for (u64 other = 0; can_trace && other < key_count(call); ++other) {
    if (other == row || !std::ranges::equal(rows.bytes(other), rows.bytes(row))) continue;
    claim += fmt::format("; it has the values of row {}", grouped(other));
    is_traced = true;
    break;
  }
  if (!is_traced && !probe.profile.has_oracle() && key_count(call) > 1) {
    Call same_keys = call;
    for (u64 at = 0; at < call.key.size(); ++at)
      same_keys.key.set(at, single.key[at % single.key.size()]);
    if (same_keys != call && Rows(probe, same_keys)[row] != rows[row])
      claim += "; it changes with the keys of other rows";
  }
  probe.refer_to({call}, single);
  probe.same(claim, alone, rows[row], kUnlikeAlone);
}

bool has_children(const Profile& /*profile*/, const Call& call) {
  return key_count(call) > 0 && call.num > 0;
}

}  // namespace

void require_rows_as_alone(Probe& probe, const Call& call) {
  const u64 count = key_count(call);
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
    if (std::ranges::equal(rows.bytes(row), others.bytes(place))) continue;
    require_row_as_alone(probe, call, rows, row);
    require_row_as_alone(probe, turned, others, place);
  }
  for (const u64 row : std::set<u64>{0, count / 2, count - 1})
    require_row_as_alone(probe, call, rows, row);
}

// Each key draws its slice alone; the slices are stacked, and broadcast over the earlier 1s.
void require_slices_as_alone(Probe& probe, const Call& call) {
  const Shape batch = call.batch_shape();
  const auto axes = static_cast<std::ptrdiff_t>(keyed_axes_of(probe.profile, call));
  const Shape slice(call.shape.begin() + axes, call.shape.end());
  std::vector<Array> alone;
  for (const Array& key : unstack_keys(call.key))
    alone.push_back(probe.get(with_key(call, key, slice)));
  const Array stacked =
      reshaped(stack(alone, 0), concat(Shape(batch.begin(), batch.begin() + axes), slice));
  const Array together = probe.get(call);
  if (key_count(call) == 1) probe.refer_to({call}, call_of_row(probe.profile, call, 0));
  probe.same("each key fills its slice as it would alone", broadcast(stacked, call.shape), together,
             kUnlikeAlone);
}

void suspect_batch(Probe& probe, const Call& call) {
  if (!probe.profile.has_oracle() && key_count(call) > 1)
    probe.look_further([&] { require_rows_as_alone(probe, call); });
}

void require_distinct_children(Probe& probe, const Call& call) {
  const u64 parents = key_count(call);
  Array family = call.key;
  family.append(Rows(probe, call).all());
  probe.result().compared += family.size() - call.key.size();
  const auto equal = equal_keys(family, probe.profile.key_width);
  if (!equal) return;
  const auto label = [&](u64 place) -> std::string {
    if (place < parents) return parents == 1 ? "its parent" : "parent " + grouped(place);
    const auto num = static_cast<u64>(call.num);
    return "child " + grouped((place - parents) % num) +
           (parents == 1 ? "" : " of parent " + grouped((place - parents) / num));
  };
  // Equal parents are the fault of the call that made them.
  probe.require_but_for_chance(
      false,
      fmt::format("in one split, {} is equal to {}", label(equal->second), label(equal->first)),
      equal->second < parents ? "" : kEqualKeys);
}

void require_same_among_others(Probe& probe, const Call& call) {
  std::map<std::int64_t, Array> splits;
  const auto first_children = [&](std::int64_t num, std::int64_t count) {
    if (!splits.contains(num)) splits[num] = probe.get(split_call(call.key, num));
    return take(splits[num], child_axis(probe.profile, call.key), {0, static_cast<u64>(count)});
  };
  // A failure is of the split into `num`.
  const auto compare = [&](std::int64_t num, std::int64_t other) {
    const Array due = first_children(other, std::min(num, other));
    const Array given = first_children(num, std::min(num, other));
    probe.refer_to({split_call(call.key, num)}, split_call(call.key, other));
    probe.same(fmt::format("a child is the same in a split into {} as in one into {}", grouped(num),
                           grouped(other)),
               due, given, kSiblingsMatter);
  };
  // Long splits can have a path of their own. Short ones of whole tiles are the least often wrong.
  const auto num = static_cast<u64>(call.num);
  const std::set<u64> shorter{1, std::bit_floor(num / 16 + 1), std::bit_floor(num / 2 + 1)};
  const std::int64_t longer = call.num + std::max<std::int64_t>(call.num, 67);
  for (const std::int64_t one : {call.num, longer}) {
    for (const u64 other : shorter) {
      if (static_cast<std::int64_t>(other) < one) compare(one, static_cast<std::int64_t>(other));
    }
  }
  // What is in the last tile of this split is in a whole tile of the longer one.
  compare(call.num, longer);
}

void require_folds_as_children(Probe& probe, const Call& call) {
  const Array children = probe.get(call);
  const auto num = static_cast<u64>(call.num);
  const auto child = [&](u64 index) {
    return take(children, child_axis(probe.profile, call.key), {index, 1});
  };
  std::set<u64> indices{num - 1, probe.dice.below(num)};
  for (u64 index = 0; index < num; index += index < 9 ? 1 : index) indices.insert(index);
  for (const u64 index : indices) {
    const Array folded = probe.get(fold_in_call(call.key, index));
    std::string claim = fmt::format("fold_in(key, {}) is that child of split", index);
    if (!probe.profile.has_oracle() && folded.bytes != child(index).bytes) {
      const u64 longer = num + 8;
      const Array more = probe.get(split_call(call.key, static_cast<std::int64_t>(longer)));
      Array family = folded;
      family.append(more);
      const auto equal = equal_keys(family, probe.profile.key_width);
      if (key_count(call) == 1 && equal && equal->first == 0)
        claim += fmt::format("; it is child {} of a split into {}", grouped(equal->second - 1),
                             grouped(longer));
      probe.refer_to({call}, fold_in_call(call.key, index));
    }
    probe.same(claim, child(index), folded, kUnlikeChild);
  }
}

void require_state_moves(Probe& probe, const Call& call) {
  constexpr u64 kLength = 1031;
  const Array before = probe.get(with_key(call, call.key, {kLength}));
  const Array draw = probe.get(call);
  const Array next = probe.next_key();
  const Array after = probe.get(with_key(call, next, {kLength}));
  probe.result().compared += draw.size() + kLength;
  probe.refer_to({call}, with_key(call, next, {kLength}));
  probe.require_but_for_chance(
      before != after,
      next.bytes == call.key.bytes
          ? "a draw does not move the state on: the next key is the key itself"
          : "a draw does not move its stream on: the next key gives the same values again",
      kStateStands);
  if (!operation(call.op).elementwise) return;
  const auto found = repeated_run({draw, after}, values_beyond_chance(call.feature()));
  if (!found) return;
  const auto [one, other] = *found;
  if (one.draw == other.draw) {
    if (one.draw == 1) probe.refer_to({with_key(call, next, {kLength})});
    return probe.require_but_for_chance(
        false,
        fmt::format("a draw from element {} repeats itself from element {}", grouped(other.index),
                    grouped(one.index)),
        kRepeatsItself);
  }
  const u64 back = std::min(one.index, other.index);
  probe.require_but_for_chance(
      false,
      fmt::format("a draw of {} moves the state {}: element {} of the next draw is its "
                  "element {} again",
                  grouped(draw.size()), other.index > one.index ? "back" : "on too little",
                  grouped(other.index - back), grouped(one.index - back)),
      kStateStands);
}

// A state that moves by whole blocks, rounded down, hands out the last few values again.
void require_ends_unused(Probe& probe, const Call& call, u64 draws) {
  const u64 length = element_count(call.shape);
  const u64 end = std::min<u64>(length, 8);
  // Allows for 7 bits, as in a bf16.
  const int bits = is_float(call.dtype) ? precision(call.dtype) - 1 : width(call.dtype);
  auto reused = Count::at_most("a draw that begins with one of the last values of the draw before",
                               draws - 1, static_cast<double>(end) * exp2i(-std::min(bits, 20)));
  std::set<u64> places;
  Array before = probe.get(call);
  const Call second = with_key(call, probe.next_key(), call.shape);
  for (u64 draw = 1; draw < draws; ++draw) {
    Array after = probe.get(with_key(call, probe.next_key(), call.shape));
    const std::vector<u64> last = before.slice({length - end, end}).elements();
    if (const auto found = std::ranges::find(last, after[0]); found != last.end()) {
      ++reused.hits;
      places.insert(length - end + (found - last.begin()));
    }
    before = std::move(after);
  }
  if (places.size() == 1)
    reused.event = fmt::format(
        "the state moves on too little: after a draw of {}, one that begins with its element {}",
        grouped(length), grouped(*places.begin()));
  probe.result().compared += draws;
  probe.refer_to({call}, second);
  probe.require_plausible({reused}, probe.profile.has_oracle() ? "" : kStateStands);
}

void require_same_next_key(Probe& probe, const Call& call, const std::function<void()>& between) {
  probe.get(call);
  const Array next = probe.next_key();
  if (between) between();
  probe.get(call);
  probe.same("a repeated call gives the same next key", next, probe.next_key(), kNextKeyVaries);
}

void require_same_decision(Probe& probe, const Call& call,
                           const std::vector<std::string>& variants) {
  const bool accepted = probe.ask({call});
  for (const std::string& variant : variants) {
    ++probe.result().compared;
    probe.require(probe.ask({.call = call, .variant = variant}) == accepted,
                  fmt::format("variant {} {} {}, which the default {}", variant,
                              accepted ? "refuses" : "accepts", parameters_text(call),
                              accepted ? "accepts" : "refuses"),
                  accepted ? kVariantRefuses : kVariantAccepts);
  }
}

Array checked_permutation(Probe& probe, const Call& call) {
  Array draw = probe.get(call);
  const u64 length = draw.size();
  probe.result().compared += length;
  std::vector<bool> seen(length);
  for (u64 i = 0; i < length; ++i) {
    if (draw[i] >= length || seen[draw[i]]) {
      probe.require(false,
                    fmt::format("element {} of a permutation of {} is {}, which {}", grouped(i),
                                grouped(length), decimal(integer_value(draw.dtype, draw[i])),
                                draw[i] >= length ? "is out of range" : "came before"),
                    kNoPermutation);
    }
    seen[draw[i]] = true;
  }
  return draw;
}

namespace {

// Where keys are shared, each of them is asked for alone.
bool can_be_taken_apart(const Profile& profile, const Call& call) {
  constexpr u64 kMostKeysAlone = 64;
  return key_count(call) > 0 &&
         (!has_shared_keys(profile, call) || key_count(call) <= kMostKeysAlone);
}

void require_batch_as_alone(Probe& probe, const Call& call) {
  has_shared_keys(probe.profile, call) ? require_slices_as_alone(probe, call)
                                       : require_rows_as_alone(probe, call);
}

// Too few values to make a run are counted over many draws, if two give grounds for it.
void require_no_value_again(Probe& probe, const Call& call) {
  constexpr u64 kDraws = 24;
  require_state_moves(probe, call);
  if (!has_many_values(call.feature())) return;
  const std::vector<u64> first = probe.get(call).elements();
  const u64 next = probe.get(with_key(call, probe.next_key(), call.shape))[0];
  if (std::ranges::count(first, next) > 0) require_ends_unused(probe, call, kDraws);
}

}  // namespace

const SelfLaw* self_law_of(const Failure& failure) {
  static constexpr std::array<SelfLaw, 9> kLaws{{
      {kUnlikeAlone, require_batch_as_alone, can_be_taken_apart},
      {kEqualKeys, require_distinct_children,
       [](const Profile& profile, const Call& call) {
         return has_children(profile, call) && !equal_keys(call.key, profile.key_width);
       }},
      {kSiblingsMatter, require_same_among_others, has_children,
       [](const Call& blamed, const Call& tried) { return blamed.num == tried.num; }},
      {kUnlikeChild, require_folds_as_children, has_children},
      {kNextKeyVaries,
       [](Probe& probe, const Call& call) { require_same_next_key(probe, call, {}); },
       [](const Profile&, const Call& call) { return draws(call.op) && key_count(call) > 0; }},
      {kStateStands, require_no_value_again,
       [](const Profile&, const Call& call) {
         return call.batch_shape().empty() && element_count(call.shape) > 0 &&
                has_default_parameters(call);
       }},
      {.grounds = kTwoWays,
       .require =
           [](Probe& probe, const Call& call) {
             if (!call.batch_shape().empty()) return require_batch_as_alone(probe, call);
             if (probe.profile.promises(Law::prefix))
               return require_as_in_other_lengths(probe, call);
             probe.check(call);
           },
       .applies =
           [](const Profile& profile, const Call& call) {
             return call.op == Op::normal && has_default_parameters(call) &&
                    element_count(call.shape) > 0 && can_be_taken_apart(profile, call);
           },
       .counts_against = [](const Call& blamed,
                            const Call& tried) { return blamed.shape == tried.shape; },
       .is_beside_oracle = true},
      {.grounds = kThreeForms,
       .require = require_two_forms,
       .applies =
           [](const Profile&, const Call& call) {
             return call.op == Op::normal && call.batch_shape().empty() && call.shape.size() == 1;
           },
       .is_beside_oracle = true},
      {kNoPermutation, [](Probe& probe, const Call& call) { checked_permutation(probe, call); },
       [](const Profile&, const Call& call) {
         return !operation(call.op).elementwise && call.shape.size() == 1;
       }},
  }};
  const auto* found = std::ranges::find(kLaws, failure.grounds, &SelfLaw::grounds);
  return failure.symptom != Symptom::law_broken || found == kLaws.end() ? nullptr : found;
}

}  // namespace conform
