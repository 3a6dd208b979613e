// Small changes to a request, each of which leaves the rest of it as it was.
#pragma once

#include "conformance/backend/request.hpp"
#include "vectors/inputs/dice.hpp"
#include "vectors/inputs/layouts.hpp"

namespace conform {

// The seed of `key`, or the value of `fold_in`.
inline Int number_in(const Call& call) { return call.op == Op::key ? call.seed : call.value; }
inline void set_number(Call& call, Int number) {
  (call.op == Op::key ? call.seed : call.value) = number;
}

// Keys are repeated or dropped to fit, views keep their gaps, and windows keep to the end.
Request resized(const Profile& profile, Request request, size_t axis, u64 size);
// For an axis of 1.
Request without_axis(Request request, size_t axis);
// One key for each of these rows of the output, and a flat stream. With no `rows`, the key at
// `position` alone. Views and windows are dropped.
Request regrouped(const Profile& profile, Request request, u64 position, std::optional<u64> rows,
                  u64 length);

// With `change` made to each key that the reply depends on, and its place in the batch.
Request with_keys(Request request, const std::function<void(KeyWords&, u64 index)>& change);
// With new random words, but for those in `kept`, which has a bit for each word of a key.
Request rekeyed(const Request& request, u64 kept, Dice& dice);
// With `change` made to the call, and to its fold value where that is replayed.
Request with_parameters(Request request, const std::function<void(Call&)>& change);

}  // namespace conform
