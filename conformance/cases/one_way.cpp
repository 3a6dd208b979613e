#include "conformance/cases/one_way.hpp"

#include <fmt/format.h>

#include "vectors/encoding/text.hpp"
#include "vectors/inputs/parameters.hpp"

namespace conform {

void require_as_in_other_lengths(Probe& probe, const Call& call) {
  constexpr u64 kWidestVector = 64;
  const Call start = with_key(call, call.key, {kWidestVector});
  const Call whole =
      with_key(call, call.key, {(element_count(call.shape) / kWidestVector + 1) * kWidestVector});
  const auto length_text = [](const Call& one) {
    return one.shape.size() == 1 ? grouped(one.shape.front()) : shape_text(one.shape);
  };
  // The longer draw is no standard if it has a path of its own.
  for (const auto& [blamed, other] : {std::pair(call, start), {whole, start}, {call, whole}}) {
    const Array due = probe.get(other);
    const Array given = probe.get(blamed);
    const Range common{0, std::min(due.size(), given.size())};
    probe.refer_to({blamed}, other);
    probe.same(fmt::format("an element is the same in a draw of {} as in one of {}",
                           length_text(blamed), length_text(other)),
               due.slice(common), given.slice(common));
  }
}

void require_two_forms(Probe& probe, const Call& call) {
  std::vector<Call> calls;
  for (const u64 length : {3, 7, 12, 15, 24, 31, 47, 64, 67, 127, 200}) {
    if (length < call.shape.front()) calls.push_back(with_key(call, call.key, {length}));
  }
  calls.push_back(call);
  std::vector<Array> outputs;
  outputs.reserve(calls.size());
  for (const Call& one : calls) outputs.push_back(probe.get(one));
  const auto begins = [&](size_t shorter, size_t longer) {
    probe.result().compared += outputs[shorter].size();
    return outputs[longer].slice({0, outputs[shorter].size()}) == outputs[shorter];
  };
  for (size_t c = 0; c < outputs.size(); ++c) {
    for (size_t b = 0; b < c; ++b) {
      if (begins(b, c)) continue;
      for (size_t a = 0; a < b; ++a) {
        if (begins(a, b) || begins(a, c)) continue;
        probe.refer_to({calls[c]}, calls[b]);
        probe.require(
            false,
            fmt::format("with {}, draws of {}, {} and {} from one key all differ where they "
                        "overlap: one call mixes the fused and the unfused form, or a tail is "
                        "worked out unlike the body",
                        parameters_text(call), outputs[a].size(), outputs[b].size(),
                        outputs[c].size()),
            kThreeForms);
      }
    }
  }
}

}  // namespace conform
