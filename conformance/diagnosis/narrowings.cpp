#include "conformance/diagnosis/narrowings.hpp"

#include <fmt/format.h>

#include <bit>

#include "vectors/encoding/text.hpp"

namespace conform {
namespace {

void add_mixes(const std::string& noun, int shift, std::vector<Narrowing>& all) {
  const auto add = [&](const char* how, u64 (*mix)(u64 high, u64 low, int shift)) {
    all.push_back(
        {"parts-mixed",
         fmt::format("the low {} bits of the {} and those above them {}", shift, noun, how),
         [=](Int number) -> Int {
           const auto word = static_cast<u64>(number);
           return mix(word >> shift, low_bits(word, shift), shift);
         }});
  };
  add("are added together", [](u64 high, u64 low, int bits) { return low_bits(high + low, bits); });
  add("are xored together", [](u64 high, u64 low, int) { return high ^ low; });
  add("are ored together", [](u64 high, u64 low, int) { return high | low; });
  add("count the same in either order", [](u64 high, u64 low, int bits) {
    return std::min(high, low) << bits | std::max(high, low);
  });
}

// The least first.
void add_moduli(const std::string& noun, Int distance, std::vector<Narrowing>& all) {
  constexpr Int kMostMultiples = 1 << 16;
  for (Int multiple = std::min(distance / 2, kMostMultiples); multiple > 0; --multiple) {
    if (distance % multiple != 0) continue;
    const Int modulus = distance / multiple;
    all.push_back({"taken-modulo",
                   fmt::format("the {} is taken modulo {}", noun, amount_text(modulus)),
                   [=](Int number) { return (number % modulus + modulus) % modulus; }});
  }
}

}  // namespace

std::vector<Narrowing> narrowings_of(const std::string& noun, Int one, Int other, u64 ignored,
                                     int bits) {
  std::vector<Narrowing> all;
  const bool is_one = std::has_single_bit(ignored);
  if (ignored != 0)
    all.push_back(
        {"bits-ignored",
         ignored == low_bits(UINT64_MAX, bits)
             ? fmt::format("the {} is ignored", noun)
             : fmt::format("bit{} {} of the {} {} ignored", is_one ? "" : "s", bits_text(ignored),
                           noun, is_one ? "is" : "are"),
         [=](Int number) -> Int { return low_bits(static_cast<u64>(number), bits) & ~ignored; }});
  all.push_back({"sign-ignored", fmt::format("the sign of the {} is ignored", noun),
                 [](Int number) { return number < 0 ? -number : number; }});
  all.push_back({"clamped", fmt::format("a negative {} is taken for 0", noun),
                 [](Int number) { return std::max<Int>(number, 0); }});
  for (const int power : {8, 15, 16, 31, 32, 63})
    all.push_back({"clamped", fmt::format("the {} is clamped to 2^{} - 1", noun, power),
                   [=](Int number) { return std::min(number, pow2(power) - 1); }});
  for (const DType dtype : {DType::f32, DType::f64})
    all.push_back(
        {"rounded", fmt::format("the {} is rounded to an {}", noun, name(dtype)), [=](Int number) {
           return static_cast<Int>(round_to(dtype, static_cast<double>(number)));
         }});
  for (const int shift : {8, 16, 32}) add_mixes(noun, shift, all);
  add_moduli(noun, one < other ? other - one : one - other, all);
  std::erase_if(all, [&](const Narrowing& way) { return way.of(one) != way.of(other); });
  return all;
}

}  // namespace conform
