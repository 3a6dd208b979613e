// How the rows of a batch go wrong together.
#include <fmt/format.h>

#include "conformance/experiments/specimen.hpp"

namespace conform {

bool note_square(Specimen& specimen) {
  const Shape axes = axes_of(specimen.call());
  if (axes.size() != 2 || axes[0] != axes[1] || key_count(specimen.call()) < 2) return false;
  const auto with = [&](u64 more_keys, u64 more_each) {
    const Request request = resized(specimen.profile, specimen.request(), 1, axes[1] + more_each);
    return specimen.test(resized(specimen.profile, request, 0, axes[0] + more_keys));
  };
  using enum Specimen::Answer;
  if (with(0, 1) != passes || with(1, 0) != passes || with(1, 1) != fails || with(3, 3) != fails ||
      with(3, 1) != passes || with(1, 3) != passes)
    return false;
  specimen.note(Factor::keys,
                fmt::format("as many keys as {} for each",
                            specimen.call().op == Op::split ? "children" : "elements"),
                [](const Request& other) {
                  const Shape its = axes_of(other.call);
                  return std::set(its.begin(), its.end()).size() < its.size();
                });
  return true;
}

std::optional<std::string> dependence_of_rows(Specimen specimen) {
  const Request given = specimen.request();
  const Call call = specimen.call();
  const bool are_rows_apart = call.op != Op::split || child_axis(specimen.profile, call.key) > 0;
  if (!specimen.seen().failure->evidence || !takes_key(call.op) || !are_rows_apart ||
      key_count(call) < 2 || has_shared_keys(specimen.profile, call) || given.key_view ||
      !given.windows.empty())
    return std::nullopt;
  const u64 length = specimen.elements() / key_count(call);
  const u64 row = specimen.first_wrong() / length;
  const Array values = specimen.seen().output.slice({row * length, length});
  for (const u64 other : std::set<u64>{0, row == 0 ? 1 : row - 1}) {
    const Request changed = with_keys(given, [&](KeyWords& key, u64 index) {
      for (size_t word = 0; index == other && word < key.size(); ++word)
        key[word] = specimen.dice.next();
    });
    if (other == row || specimen.adopt(changed) != Specimen::Answer::fails ||
        specimen.seen().output.slice({row * length, length}) == values)
      continue;
    return fmt::format("{}row {} changes with the key of row {}",
                       row == 0   ? ""
                       : row == 1 ? "row 0 is right, and "
                                  : "the rows before it are right, and ",
                       grouped(row), grouped(other));
  }
  return std::nullopt;
}

}  // namespace conform
