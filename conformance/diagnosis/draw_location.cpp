// Which elements of a draw break a law on its distribution.
#include <fmt/format.h>

#include "conformance/diagnosis/draw_identity.hpp"
#include "vectors/encoding/text.hpp"

namespace conform {
namespace {

// So many shares of a part must each break the law, so that the rest does not keep it by luck.
constexpr u64 kShares = 8;

struct Candidate {
  DrawPart part;
  std::function<bool(u64)> has;
};

// The narrower come first.
std::vector<Candidate> candidates_for(u64 length, u64 row_length) {
  std::vector<Candidate> all;
  const std::string index = row_length < length ? "the index in a row" : "the index";
  const auto add = [&](const std::string& phrase, const std::function<bool(u64)>& has,
                       u64 from = 0) {
    all.push_back({{index + phrase, from}, [=](u64 at) { return has(at % row_length); }});
  };
  add(" is 0", [](u64 at) { return at == 0; });
  add(" is the last", [=](u64 at) { return at + 1 == row_length; });
  for (u64 vector = 4; vector <= 1024; vector *= 2) {
    add(fmt::format(" is past the last whole {}", vector),
        [=](u64 at) { return at >= row_length / vector * vector; });
  }
  for (const u64 period : {8, 4, 2}) {
    for (u64 lane = 0; lane < period; ++lane)
      add(fmt::format(" modulo {} is {}", period, lane),
          [=](u64 at) { return at % period == lane; });
  }
  add(" modulo 4 is 0 or 1", [](u64 at) { return at % 4 < 2; });
  add(" modulo 4 is 2 or 3", [](u64 at) { return at % 4 >= 2; });
  for (u64 limit = 2; limit < row_length; limit *= 2)
    add(" is below " + grouped(limit), [=](u64 at) { return at < limit; });
  for (u64 limit = std::bit_floor(row_length - 1); limit > 1; limit /= 2)
    add(
        fmt::format(" is about {} or more", grouped(limit)), [=](u64 at) { return at >= limit; },
        limit);
  all.push_back({{"the row is not the first"}, [=](u64 at) { return at >= row_length; }});
  return all;
}

}  // namespace

std::optional<DrawPart> locate_breach(const Surveyed& surveyed) {
  if (surveyed.law != DrawLaw::distribution) return {};
  const Call& call = surveyed.request.call;
  const auto& [values, length] = surveyed.draws;
  const DrawJudge judge(surveyed.law, call, surveyed.unit_interval);
  for (const auto& [part, has] : candidates_for(length, length / key_count(call))) {
    std::array<std::vector<u64>, 2> indices;
    for (u64 at = 0; at < length; ++at) indices[has(at) ? 1 : 0].push_back(at);
    const auto gather = [&, &values = values, length = length](const std::vector<u64>& some,
                                                               u64 first, u64 count) {
      Array gathered(values.dtype, {count});
      for (u64 i = 0; i < count; ++i)
        gathered.set(i,
                     values[(first + i) / some.size() * length + some[(first + i) % some.size()]]);
      return gathered;
    };
    const auto& [outside, inside] = indices;
    const u64 share = std::min(inside.size(), outside.size()) * surveyed.draws.count() / kShares;
    bool holds = share > 0;
    // Shares that lie apart, since a part may reach further than the fault does.
    for (u64 turn = 0; holds && turn < kShares; ++turn)
      holds = judge.is_broken_by(
          gather(inside, inside.size() * surveyed.draws.count() / kShares * turn, share));
    if (holds && !judge.is_broken_by(gather(outside, 0, outside.size() * surveyed.draws.count())))
      return part;
  }
  return {};
}

}  // namespace conform
