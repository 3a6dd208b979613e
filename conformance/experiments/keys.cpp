// What a failure needs of its key.
#include <fmt/format.h>

#include <numbers>

#include "conformance/experiments/specimen.hpp"
#include "vectors/encoding/hex.hpp"
#include "vectors/inputs/branch_points.hpp"
#include "vectors/inputs/edges.hpp"

namespace conform {
namespace {

using Answer = Specimen::Answer;

constexpr u64 kPlainSeed = 42;
constexpr u64 kRareValueDraw = u64{1} << 16;

// Of so many random keys with these words kept, how many fail before `enough` have.
int failures_among(Specimen& specimen, u64 kept, int tries, int enough) {
  int failures = 0;
  for (int turn = 0; turn < tries && failures < enough; ++turn)
    failures +=
        specimen.test(rekeyed(specimen.request(), kept, specimen.dice)) == Answer::fails ? 1 : 0;
  return failures;
}

u64 counter_words(const Profile& profile) {
  return profile.counter ? low_bits(UINT64_MAX, static_cast<int>(profile.counter->words))
                               << profile.counter->first_word
                         : 0;
}

// The low 64 bits.
u64 counter_of(const Profile& profile, const KeyWords& key) {
  const u64 first = profile.counter->first_word;
  return width(profile.key_dtype) == 64 || profile.counter->words == 1
             ? key[first]
             : key[first + 1] << 32 | key[first];
}

// The steps after which some key's counter is a multiple of 2^bits, if the call takes so many.
std::optional<u64> steps_to_carry(const Profile& profile, const Call& call, int bits) {
  const auto [steps, elements] = profile.counter->stride(call.feature());
  const u64 taken = call.op == Op::fold_in
                        ? static_cast<u64>(call.value)
                        : (stream_length_of(profile, call) / elements + 1) * steps;
  for (u64 index = 0; index < key_count(call); ++index) {
    const u64 left = low_bits(0 - counter_of(profile, key_at(call.key, index)), bits);
    if (left > 0 && left <= taken) return left;
  }
  return std::nullopt;
}

Request with_counter(const Specimen& specimen, const Block& value, Int steps) {
  const Profile& profile = specimen.profile;
  return with_keys(specimen.request(), [&](KeyWords& key, u64 /*index*/) {
    Array one = profile.key_array(key);
    set_counter(profile, one, 0, value, steps);
    key = key_at(one, 0);
  });
}

// Moves the carry to the lowest boundary at which the request still fails.
bool note_carry(Specimen& specimen) {
  const Profile& profile = specimen.profile;
  std::optional<u64> steps;
  for (const int bits : {32, 31, 16}) {
    if (!steps) steps = steps_to_carry(profile, specimen.call(), bits);
  }
  // The same distance from a number that carries nowhere in particular.
  if (!steps || specimen.test(with_counter(specimen, 0x12345678, 0)) != Answer::passes)
    return false;
  for (const Boundary& boundary : counter_boundaries(profile)) {
    if (specimen.adopt(with_counter(specimen, boundary.value, -Int{*steps})) != Answer::fails)
      continue;
    const int bits = std::countr_zero(boundary.value[0]);
    std::string text = boundary.name;
    std::replace(text.begin(), text.end(), '-', ' ');
    if (const Request higher = with_counter(specimen, u64{1} << 32, -Int{*steps});
        bits < 32 && specimen.test(higher) == Answer::fails) {
      specimen.other_ways = {{"at " + text, specimen.request()}, {"at 2^32", higher}};
      text += " or 2^32";
    }
    specimen.note(Factor::carry, "a counter that passes " + text,
                  [&profile, bits](const Request& other) {
                    return steps_to_carry(profile, other.effective_call(), bits).has_value();
                  });
    return true;
  }
  return false;
}

// Whether some key of a request has such a word.
std::function<bool(const Request&)> has_word(u64 word, const std::function<bool(u64)>& test) {
  return [=](const Request& request) {
    const Call call = request.effective_call();
    for (u64 index = 0; index < key_count(call); ++index) {
      if (test(key_at(call.key, index)[word])) return true;
    }
    return false;
  };
}

// What is rare about a value is often a number that it is made from.
std::string intermediates_text(const Specimen& specimen) {
  const Profile& profile = specimen.profile;
  const Call call = specimen.call();
  if (!specimen.seen().failure->evidence || !draws(call.op) || !is_float(call.dtype)) return "";
  const Stream stream = profile.locate(profile, call, specimen.first_wrong());
  const auto of = [&](Intermediate::Kind kind) {
    return Intermediate{kind, call.dtype}.of(profile, stream, 1).front();
  };
  if (call.op != Op::normal)
    return fmt::format(": a unit uniform of {:.9g}", of(Intermediate::Kind::unit));
  if (profile.normal_method == NormalMethod::inverse_erf)
    return fmt::format(": an inverse erf of {:.9g}", of(Intermediate::Kind::erf_argument));
  return fmt::format(": a radius from the uniform {:.9g}, and an angle of {:.7g} turns",
                     of(Intermediate::Kind::radius_unit),
                     of(Intermediate::Kind::angle) / (2 * std::numbers::pi));
}

// True if a smaller word fails too, and as much later in the draw as it is smaller.
bool note_overflow(Specimen& specimen, u64 word) {
  constexpr u64 kLess = 64;
  const Call call = specimen.call();
  const int bits = width(call.key.dtype);
  if (!draws(call.op) || call.shape.size() != 1 ||
      low_bits(~call.key[word], bits - 1) > kRareValueDraw)
    return false;
  const Request smaller =
      with_keys(specimen.request(), [&](KeyWords& key, u64 /*index*/) { key[word] -= kLess; });
  if (specimen.test(smaller) != Answer::passes ||
      specimen.test(resized(specimen.profile, smaller, 0, call.shape[0] + 16 * kLess)) !=
          Answer::fails)
    return false;
  const int top = call.key[word] >> (bits - 1) != 0 ? bits : bits - 1;
  specimen.note(Factor::key,
                fmt::format("a key word {} that passes 2^{} when an element's index is added to it",
                            word, top),
                [](const Request&) { return true; });
  return true;
}

void note_kept_words(Specimen& specimen) {
  const Array key = specimen.call().key;
  const u64 words = specimen.profile.key_width;
  for (u64 word = 0; word < words; ++word) {
    if ((specimen.kept_words >> word & 1) == 0) continue;
    if (key.size() > words) {
      const u64 differing = key[word] ^ key[words + word];
      if (std::popcount(differing) <= 1)
        specimen.note(Factor::key,
                      differing == 0 ? fmt::format("keys that have the same word {}", word)
                                     : fmt::format("keys whose word {} differs only in bit {}",
                                                   word, std::countr_zero(differing)),
                      [](const Request& other) { return key_count(other.call) > 1; });
      continue;
    }
    if (note_overflow(specimen, word)) continue;
    specimen.note_example(Factor::key,
                          fmt::format("a key word {} such as {}, which few random ones are like",
                                      word, hex(key.dtype, key[word])),
                          [](const Request&) { return true; });
  }
}

// If the request passes with 0 for this word, and with other keys too.
void note_nonzero_word(Specimen& specimen, u64 word) {
  const auto with_word = [&](const Request& request, u64 value) {
    return with_keys(request, [&](KeyWords& key, u64 /*index*/) { key[word] = value; });
  };
  // One narrow value can be right by chance.
  for (int turn = 0; turn < 6; ++turn) {
    const Request other =
        turn == 0 ? specimen.request() : rekeyed(specimen.request(), 0, specimen.dice);
    if (specimen.test(with_word(other, 0)) != Answer::passes) return;
  }
  specimen.note(Factor::key, fmt::format("a key word {} other than 0", word),
                has_word(word, [](u64 value) { return value != 0; }));
}

// For a request that fails with random keys, and not with plain ones.
void find_large_word(Specimen& specimen, const Request& plain) {
  const Profile& profile = specimen.profile;
  const int bits = width(profile.key_dtype);
  for (u64 word = 0; word < profile.key_width; ++word) {
    const auto with_word = [&](u64 value) {
      return with_keys(plain, [&](KeyWords& key, u64 /*index*/) { key[word] = value; });
    };
    // Each bit from the top down is set, beside a few low ones that keep it clear of a carry.
    const auto fails_with = [&](Int bit) {
      return specimen.test(with_word(u64{1} << static_cast<int>(bit) | 0x15)) == Answer::fails;
    };
    std::optional<int> found;
    for (const int bit : {bits - 1, bits - 2, bits / 2, bits / 2 - 1}) {
      if (!found && fails_with(bit)) found = bit;
    }
    if (!found) continue;
    const int least = static_cast<int>(least_failing(4, *found, fails_with));
    specimen.adopt(with_word(u64{1} << least | 0x15));
    if (least == 5) {
      specimen.adopt(with_word(1));
      return note_nonzero_word(specimen, word);
    }
    // A fault in few values passes and fails with any word by chance.
    for (const u64 low : {0x03, 0x09, 0x0d, 0x1b}) {
      if (specimen.test(with_word(u64{1} << least | low)) != Answer::fails ||
          specimen.test(with_word(u64{1} << (least - 1) | low)) != Answer::passes)
        return;
    }
    const bool is_one_bit = least + 1 < bits && !fails_with(least + 1);
    specimen.note(Factor::key,
                  is_one_bit ? fmt::format("bit {} of key word {} set", least, word)
                             : fmt::format("a key word {} of 2^{} or more", word, least),
                  has_word(word, [=](u64 value) { return value >> least != 0; }));
    return;
  }
}

}  // namespace

void find_kept_words(Specimen& specimen) {
  const Profile& profile = specimen.profile;
  const int tries = specimen.elements() > 65536 ? 2 : 8;
  if (!specimen.has_other_keys()) return;
  // A random key also keeps coincidences out of what is said of the values.
  for (int turn = 0; turn < tries; ++turn) {
    if (specimen.adopt(rekeyed(specimen.request(), 0, specimen.dice)) != Answer::passes) return;
  }
  // A fault in one value of thousands shows under any key, in a draw that is long enough.
  if (const Shape axes = axes_of(specimen.call());
      draws(specimen.call().op) && axes.size() == 1 && axes[0] < kRareValueDraw &&
      specimen.request().windows.empty() && !specimen.request().has_far_view()) {
    const Request longer = resized(profile, specimen.request(), 0, kRareValueDraw + axes[0] % 64);
    if (specimen.test(rekeyed(longer, 0, specimen.dice)) == Answer::fails &&
        specimen.adopt(rekeyed(longer, 0, specimen.dice)) == Answer::fails)
      return;
  }
  std::vector<u64> choices{counter_words(profile)};
  for (u64 word = 0; word < profile.key_width; ++word) choices.push_back(u64{1} << word);
  const u64 all = low_bits(UINT64_MAX, static_cast<int>(profile.key_width));
  const auto kept = std::find_if(choices.begin(), choices.end(), [&](u64 words) {
    return words != 0 && words != all && failures_among(specimen, words, 2, 2) == 2;
  });
  specimen.kept_words = kept == choices.end() ? all : *kept;
  if (kept != choices.end()) specimen.adopt(rekeyed(specimen.request(), *kept, specimen.dice));
}

void shrink_counter(Specimen& specimen) {
  const Profile& profile = specimen.profile;
  const Call call = specimen.call();
  const bool may_matter =
      specimen.kept_words != 0 || specimen.is_costly() || call.op == Op::fold_in;
  if (!profile.counter || key_count(call) == 0 || !may_matter) return;
  const bool carries = note_carry(specimen);
  if (call.op == Op::fold_in || specimen.elements() == 0) return;
  // What matters in the stream is brought to its front.
  const auto [steps, elements] = profile.counter->stride(call.feature());
  const u64 index = specimen.first_wrong() / (draws(call.op) ? 1 : profile.key_width) %
                    stream_length_of(profile, call);
  const u64 ahead =
      carries ? steps_to_carry(profile, specimen.call(), 16).value_or(steps) / steps : 0;
  for (const u64 strides : {index / elements, index / elements - 1, ahead - 1}) {
    if (strides == 0 || strides > stream_length_of(profile, call)) continue;
    const Request moved = with_keys(
        specimen.request(),
        [&, by = Int{strides} * steps](KeyWords& key, u64) { key = profile.advanced(key, by); });
    if (specimen.adopt(moved) == Answer::fails) return;
  }
}

void shrink_key(Specimen& specimen) {
  const Profile& profile = specimen.profile;
  if (!profile.has_oracle() || key_count(specimen.call()) == 0) return;
  const bool carries = std::ranges::any_of(
      specimen.needs(), [](const Need& need) { return need.condition.factor == Factor::carry; });
  if (!specimen.has_other_keys() && !specimen.is_costly()) {
    if (!carries)
      specimen.note(Factor::values, "values that few keys have" + intermediates_text(specimen),
                    [](const Request&) { return true; });
    return;
  }
  const u64 kept = specimen.kept_words | (carries ? counter_words(profile) : 0);
  const auto plain_keys = [&](u64 turn) {
    return with_keys(specimen.request(), [&](KeyWords& key, u64 index) {
      for (u64 word = 0; word < key.size(); ++word) {
        if ((kept >> word & 1) == 0) key[word] = word == 0 ? kPlainSeed + index + turn : 0;
      }
    });
  };
  const u64 tries = specimen.elements() > 4096 || specimen.is_costly() ? 1 : 8;
  bool is_plain = false;
  for (u64 turn = 0; turn < tries && !is_plain; ++turn)
    is_plain = specimen.adopt(plain_keys(turn)) == Answer::fails;
  if (specimen.kept_words != 0 && !carries) note_kept_words(specimen);
  // A plain key may just lack the few values that go wrong.
  const auto& difference = specimen.seen().failure->difference;
  const bool is_sparse =
      difference && 64 * difference->wrong < difference->compared && specimen.needs().empty();
  if (!is_plain && kept == 0 && !is_sparse && !specimen.is_costly() &&
      failures_among(specimen, 0, 12, 4) == 4)
    find_large_word(specimen, plain_keys(0));
  if (is_plain && kept == 0 && !specimen.is_costly() && specimen.needs().empty())
    note_nonzero_word(specimen, 0);
}

}  // namespace conform
