#include "conformance/rules/instance.hpp"

#include <numeric>

#include "conformance/cases/program_trial.hpp"
#include "conformance/rules/arrangement.hpp"
#include "conformance/rules/subject.hpp"
#include "vectors/programs/builder.hpp"

namespace conform::rules {
namespace {

constexpr u64 kLargeSize = u64{1} << 16;
constexpr int kTriesForValidCall = 32;

u64 between(Dice& dice, u64 least, u64 most) { return least + dice.below(most - least + 1); }

bool is_valid(const Profile& profile, const Call& call) {
  return !refusal(profile, call) && profile.in_scope(call);
}

// The first valid one of some tries, or else `fallback`.
Call valid_call(const Profile& profile, Call fallback, const std::function<void(Call&)>& change) {
  for (int tries = 0; tries < kTriesForValidCall; ++tries) {
    Call call = fallback;
    change(call);
    if (is_valid(profile, call)) return call;
  }
  return fallback;
}

// `rank` dimensions whose product is at least `count`, and not far above. One is long; some others,
// the outermost first, are 2 or 3, and the rest are 1.
Shape spread(Dice& dice, u64 count, size_t rank, bool even) {
  Shape shape(rank, 1);
  if (rank == 0) return shape;
  const size_t longest = dice.below(2) == 0 ? rank - 1 : dice.below(rank);
  const u64 room =
      std::min(dice.pick(std::array<u64, 3>{6, 64, 4096}), count / (count > 64 ? 4 : 2));
  u64 others = 1;
  for (size_t turn = 0; turn < 2 * rank; ++turn) {
    const size_t axis = turn == 0 ? 0 : turn == 1 ? rank - 1 : dice.below(rank);
    const u64 factor = even || others * 3 > room ? 2 : between(dice, 2, 3);
    if (axis == longest || shape[axis] > 1 || others * factor > room) continue;
    others *= shape[axis] = factor;
  }
  shape[longest] = (count + others - 1) / others;
  return shape;
}

class InstanceMaker {
 public:
  InstanceMaker(const Profile& profile, Feature feature, Levels row, Dice& dice, double stretch)
      : profile_(profile), feature_(feature), row_(row), dice_(dice), stretch_(stretch) {}

  Request make() {
    Request request{parameters()};
    Call& call = request.call;
    give_shape(call);
    if (!has(kNoCarry)) place_carry(call);
    if (!has(kDenseOut)) request.out_view = out_view(call.shape);
    if (!has(kDenseKey)) {
      request.key_view = key_view(call.key.shape);
      // Reading back what the view can hold makes the keys along an expanded axis equal.
      call.key = request.key_view->gather(request.key_view->scatter(call.key), call.key.shape);
    }
    if (has(kReplayed)) {
      request.replay = {std::exchange(call.key, dice_.keys(profile_, call.batch_shape())),
                        call.op == Op::fold_in ? std::exchange(call.value, 77) : 0};
    }
    if (has(kInWindows)) request.windows = windows(element_count(call.shape));
    return request;
  }

 private:
  [[nodiscard]] bool has(Levels any) const { return (row_ & any) != 0; }

  Call parameters() {
    Call plain = sampler_call(feature_, dice_.keys(profile_), {});
    if (has(kDefaults)) return plain;
    Call ordinary = with_key(ordinary_call(profile_, feature_, dice_), plain.key, {});
    if (has(kOrdinary)) return ordinary;
    if (feature_ == kFoldIn) {
      return fold_in_call({}, has(kHard) ? Int{dice_.pick(edge_integers(profile_.fold_values))}
                                         : dice_.within(profile_.fold_values));
    }
    if (has(kHard)) return Call(dice_.pick(parameter_sets(profile_, feature_)).value);
    return valid_call(profile_, ordinary, [&](Call& call) {
      operation(call.op).randomise(call, [&] { return dice_.next(); });
    });
  }

  u64 size() {
    const auto stretched = [&](u64 usual) {
      return static_cast<u64>(static_cast<double>(usual) * stretch_);
    };
    if (has(kEmpty)) return 6;
    if (has(kOneElement)) return 1;
    if (has(kFewElements)) return between(dice_, has(kRank1) ? 2 : 4, 15);
    if (has(kEvenSize)) return u64{128} << dice_.below(3);
    return has(kOddSize) ? stretched(between(dice_, 150, 1500)) | 1
                         : stretched(kLargeSize) + between(dice_, 1, 2100);
  }

  size_t rank() {
    if (has(kRank0 | kRank1)) return has(kRank1) ? 1 : 0;
    // Shared keys take two axes, and a carry one more.
    if (has(kRank2To4)) return between(dice_, has(kSharedKeys) && !has(kNoCarry) ? 3 : 2, 4);
    if (has(kRank5To8)) return between(dice_, 5, 8);
    // A key has a dimension for its words, beside the batch's.
    size_t most = feature_ == kSplit ? kMaxRank : has(kOneKey) ? kMaxOutputRank : kMaxRank - 1;
    // Any value of a program may be a key.
    if (has(kInProgram)) most = std::min(most, kMaxRank - 1);
    return dice_.below(2) == 0 ? most : between(dice_, 9, most);
  }

  // How many of the leading axes choose a key.
  size_t keyed_axes(size_t axes) {
    if (has(kOneKey)) return 0;
    if (feature_ == kSplit) return axes - 1;
    const size_t least = has(kSharedKeys) ? 2 : 1;
    return feature_ == kFoldIn || axes == least ? axes : between(dice_, least, axes - 1);
  }

  // How many keys there are, and how many elements each gives.
  std::pair<u64, u64> keys_and_length(u64 total, bool has_stream_axes) {
    if (has(kOneKey)) return {1, total};
    if (!has_stream_axes || total == 1) return {total, 1};
    if (has(kShortRows) && total > 15) {
      const u64 stride = has(kNoCarry) ? 0 : profile_.counter->stride(feature_).elements;
      const u64 length =
          has(kEvenSize) ? 2 * std::max<u64>(stride, 4) : stride + between(dice_, 1, 9);
      return {(total + length - 1) / length, length};
    }
    if (has(kSquare)) {
      const u64 side = static_cast<u64>(std::sqrt(total)) + 1;
      const u64 length = has(kEvenSize) ? std::bit_ceil(side) : side + dice_.below(side);
      return {(total + length - 1) / length, length};
    }
    const u64 keys = has(kEvenSize | kLarge) ? 2 : between(dice_, 2, 3);
    // Each of a large output's long rows is large.
    return {keys, has(kLarge) && has(kLongRows) ? total : (total + keys - 1) / keys};
  }

  void give_shape(Call& call) {
    const size_t axes = rank();
    const size_t keyed = keyed_axes(axes);
    // The first axis repeats each key twice.
    const size_t shared = has(kSharedKeys) ? 1 : 0;
    const auto [keys, length] = keys_and_length((size() + shared) >> shared, keyed < axes);
    const Shape own_keys = spread(dice_, keys, keyed - shared, has(kEvenSize));
    Shape batch = concat(Shape(shared, 1), own_keys);
    Shape shape = concat(concat(Shape(shared, 2), own_keys),
                         spread(dice_, length, axes - keyed, has(kEvenSize)));
    if (has(kEmpty)) {
      const size_t axis = dice_.below(feature_ == kSplit ? keyed : axes);
      shape[axis] = 0;
      if (axis < keyed) batch[axis] = 0;
    }
    if (draws(call.op) && keyed > 0 && profile_.batching == Batching::equal_rank)
      batch.resize(axes, 1);

    call.key = dice_.keys(profile_, batch);
    if (draws(call.op)) call.shape = shape;
    if (feature_ == kSplit) call.num = static_cast<std::int64_t>(shape.back());
  }

  // Most keys cross, and not all at one place.
  void place_carry(Call& call) {
    std::vector<Boundary> boundaries = counter_boundaries(profile_);
    std::erase_if(boundaries, [&](const Boundary& boundary) {
      return !boundary.ends_a_word ||
             low_bits(boundary.value[0], 32 + profile_.counter->lane_bits) != 0;
    });
    const Block value = dice_.pick(boundaries).value;
    const auto [steps, elements] = profile_.counter->stride(feature_);
    const u64 length =
        draws(call.op) ? locate_stream(profile_, call, 0).length : static_cast<u64>(call.num);
    const u64 last = std::max<u64>((length - 1) / elements, 1);
    for (u64 key = 0; key < key_count(call); ++key) {
      if (key % 4 == 2 && !has(kExpandedKey)) continue;
      const u64 near = dice_.below(std::min<u64>(last, 3));
      const u64 strides = has(kEarlyCarry)  ? 1 + near
                          : has(kLateCarry) ? last - near / 2
                                            : between(dice_, (last + 3) / 4, (last + 1) / 2);
      set_counter(profile_, call.key, key, value, -Int{strides} * steps);
    }
  }

  std::vector<size_t> shuffled_axes(size_t rank) {
    std::vector<size_t> order(rank);
    std::iota(order.rbegin(), order.rend(), 0);
    if (dice_.below(2) == 0) return order;
    for (size_t i = rank; i > 1; --i) std::swap(order[i - 1], order[dice_.below(i)]);
    if (std::is_sorted(order.begin(), order.end())) std::swap(order.front(), order.back());
    return order;
  }

  // Aligned in half of the views whose level is not about that.
  u64 offset(bool misaligned) {
    return misaligned || dice_.below(2) == 0 ? dice_.pick(std::array<u64, 6>{1, 2, 3, 4, 7, 65})
                                             : 0;
  }

  View out_view(const Shape& shape) {
    Arrangement arrangement{.offset = offset(has(kOffsetOut))};
    if (has(kStridedOut)) arrangement.step = between(dice_, 2, 3);
    if (has(kPermutedOut)) arrangement.order = shuffled_axes(shape.size());
    if (has(kPaddedOut)) {
      arrangement.padding = dice_.pick(std::array<u64, 4>{1, 3, 4, 16});
      arrangement.padded_axis = dice_.below(shape.size() - 1);
    }
    return laid_out(shape, arrangement);
  }

  View key_view(const Shape& shape) {
    Arrangement arrangement{.offset = offset(has(kOffsetKey))};
    if (has(kPermutedKey)) arrangement.order = shuffled_axes(shape.size());
    if (has(kStridedKey)) {
      if (shape.size() == 1 || dice_.below(2) == 0)
        arrangement.step = between(dice_, 2, 3);
      else
        arrangement.padding = between(dice_, 1, 3);
    }
    View view = laid_out(shape, arrangement);
    if (has(kExpandedKey))
      view.strides[std::max_element(shape.begin(), shape.end() - 1) - shape.begin()] = 0;
    return view;
  }

  std::vector<Range> windows(u64 elements) {
    const u64 count = std::min<u64>(elements, 67);
    std::vector<Range> all{{elements - count, count}};
    for (int more = 0; more < 3; ++more) {
      const u64 first = dice_.below(elements);
      all.push_back({first, between(dice_, 1, std::min(count, elements - first))});
    }
    return all;
  }

  const Profile& profile_;
  Feature feature_;
  Levels row_;
  Dice& dice_;
  double stretch_;
};

void check_in_program(Probe& probe, Call call) {
  const auto [program, arguments] = program_of_one_call(probe.profile, std::move(call));
  try_program_once(probe, program, arguments);
}

}  // namespace

Call ordinary_call(const Profile& profile, Feature feature, Dice& dice) {
  Call call =
      valid_call(profile, sampler_call(feature, dice.keys(profile), {}), [&](Call& changed) {
        // Each is above the one before, so that a low is below its high.
        double real = 0;
        Int integer = 0;
        for (const Parameter& parameter : operation(feature.op).parameters) {
          if (parameter.type == Parameter::Type::real)
            parameter.set(changed,
                          real += static_cast<double>(between(dice, 100'000, 900'000)) / 1e6);
          if (parameter.type == Parameter::Type::integer)
            parameter.set(changed, integer += between(dice, 11, 60));
        }
      });
  call.key = {};
  return call;
}

std::vector<Named<std::pair<Call, Call>>> telling_pairs(Probe& probe, const Call& base) {
  const auto ordinary = [&] {
    Call call =
        with_key(ordinary_call(probe.profile, base.feature(), probe.dice), base.key, base.shape);
    call.num = base.num;
    return call;
  };
  std::vector<Named<std::pair<Call, Call>>> pairs;
  for (const auto& wanted : near_twins(probe.profile, ordinary())) {
    if (!probe.backend.features.contains(wanted.value.feature())) continue;
    const Call first = ordinary();
    for (auto& [argument, second] : near_twins(probe.profile, first)) {
      if (argument == wanted.name) pairs.push_back({argument, {first, std::move(second)}});
    }
  }
  return pairs;
}

Request instance_of(const Profile& profile, Feature feature, Levels row, Dice& dice,
                    double stretch) {
  return InstanceMaker(profile, feature, row, dice, stretch).make();
}

void check_instance(Probe& probe, Levels row, Request request) {
  if ((row & kInProgram) != 0) return check_in_program(probe, request.call);
  if ((row & kInVariants) == 0) {
    probe.check(request);
    return;
  }
  std::optional<Array> right;
  for (const std::string& variant : probe.backend.variants) {
    request.variant = variant;
    // What is the same as a right output needs no oracle.
    if (!right) {
      right = probe.check(request);
    } else if (const Array output = probe.get(request); output != right) {
      probe.check_output(request, output);
    }
  }
}

}  // namespace conform::rules
