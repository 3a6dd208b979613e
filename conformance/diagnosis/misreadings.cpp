#include "conformance/diagnosis/misreadings.hpp"

#include <fmt/format.h>

#include "vectors/inputs/edges.hpp"

namespace conform {
namespace {

struct WordChange {
  const char* text;
  u64 (*change)(u64);
};

constexpr std::array kWordChanges{
    WordChange{"cut to 32 bits", [](u64 word) { return low_bits(word, 32); }},
    WordChange{"cut to a signed 32-bit integer",
               [](u64 word) { return static_cast<u64>(static_cast<std::int32_t>(word)); }},
    WordChange{"with its low half sign-extended over the high one",
               [](u64 word) { return word | static_cast<u64>(static_cast<std::int32_t>(word)); }},
    WordChange{"cut to 31 bits", [](u64 word) { return low_bits(word, 31); }},
    WordChange{"cut to 63 bits", [](u64 word) { return low_bits(word, 63); }},
    WordChange{"cut to 48 bits", [](u64 word) { return low_bits(word, 48); }},
    WordChange{"cut to 16 bits", [](u64 word) { return low_bits(word, 16); }},
    WordChange{
        "rounded to an f64",
        [](u64 word) { return static_cast<u64>(static_cast<Int>(static_cast<double>(word))); }},
    WordChange{
        "rounded to an f32",
        [](u64 word) { return static_cast<u64>(static_cast<Int>(static_cast<float>(word))); }},
    WordChange{"with its halves swapped", [](u64 word) { return std::rotl(word, 32); }},
    WordChange{"plus 1", [](u64 word) { return word + 1; }},
    WordChange{"less 1", [](u64 word) { return word - 1; }},
    WordChange{"taken as 0", [](u64 /*word*/) { return u64{0}; }}};

bool has_finite_parameters(const Call& call) {
  return std::ranges::all_of(operation(call.op).parameters, [&](const Parameter& parameter) {
    return parameter.type != Parameter::Type::real ||
           std::isfinite(std::get<double>(parameter.get(call)));
  });
}

class Misreadings {
 public:
  Misreadings(const Profile& profile, const Request& request)
      : profile_(profile), request_(request), call_(request.effective_call()) {}

  std::vector<Misreading> all(const std::optional<Call>& earlier) {
    if (earlier) add_lingering(*earlier);
    if (request_.replay) {
      add("captured-input", "the key that the graph was captured with", Layer::other).key =
          request_.call.key;
      add("captured-input", "the value that the graph was captured with", Layer::other).value =
          request_.call.value;
      if (call_.op == Op::fold_in)
        add("captured-input", "the inputs that the graph was captured with", Layer::other) =
            request_.call;
      add_captured_words();
    }
    if (request_.key_view && !request_.key_view->is_far) add_key_views();
    if (takes_key(call_.op) && profile_.counter && !is_fold_from_zero()) add_carries();
    for (const Parameter& parameter : operation(call_.op).parameters) add_parameter(parameter);
    if (call_.op == Op::uniform) {
      Call& unshifted =
          add(kMisreadParameter, "a range of the same span from 0, as if low were never added",
              Layer::other);
      unshifted.high -= std::exchange(unshifted.low, 0);
    }
    if (operation(call_.op).parameters.size() == 2) add_mixed_parameters();
    if (draws(call_.op))
      add(kMisreadParameter, "the default parameters", Layer::other) =
          sampler_call(call_.feature(), call_.key, call_.shape);
    if (takes_key(call_.op)) add_key_words();
    std::erase_if(all_, [&](const Misreading& one) {
      return one.call == call_ || !has_finite_parameters(one.call) || refusal(profile_, one.call) ||
             output_shape(profile_, one.call) != output_shape(profile_, call_);
    });
    return std::move(all_);
  }

 private:
  Call& add(const char* id, std::string text, Layer layer) {
    return all_.emplace_back(Misreading{id, std::move(text), layer, call_}).call;
  }

  void add_lingering(const Call& earlier) {
    if (earlier.key.shape == call_.key.shape)
      add("stale", "the earlier call's key", Layer::other).key = earlier.key;
    if (earlier.op != call_.op) return;
    for (const Parameter& parameter : operation(call_.op).parameters)
      parameter.set(add("stale", "the earlier call's " + parameter.name, Layer::other),
                    parameter.get(earlier));
    if (!is_float(earlier.dtype)) return;
    Call& rounded =
        add("stale", "parameters that were rounded to the earlier call's " + name(earlier.dtype),
            Layer::other);
    for (const Parameter& parameter : operation(call_.op).parameters) {
      if (parameter.type == Parameter::Type::real)
        parameter.set(rounded, round_to(earlier.dtype, std::get<double>(parameter.get(call_))));
    }
  }

  void add_captured_words() {
    const auto keep = [&](u64 first, u64 count, const std::string& which) {
      Array& key = add("captured-input",
                       fmt::format("the new key, but for {}, which is still the one that the graph "
                                   "was captured with",
                                   which),
                       Layer::other)
                       .key;
      for (u64 at = 0; at < key.size(); ++at) {
        if (at % profile_.key_width - first < count) key.set(at, request_.call.key[at]);
      }
    };
    for (u64 word = 0; word < profile_.key_width; ++word)
      keep(word, 1, fmt::format("its word {}", word));
    if (const auto& counter = profile_.counter; counter && counter->words > 1)
      keep(counter->first_word, counter->words, "its counter");
  }

  void add_key_views() {
    const View& view = *request_.key_view;
    const Shape& shape = call_.key.shape;
    const std::vector<u64> dense = View::contiguous(shape).strides;
    const auto read = [&](const char* without, u64 offset, std::vector<u64> strides) {
      const View other{view.size, offset, std::move(strides)};
      if (other.fits(shape)) {
        add("key-view-misread", fmt::format("the key's buffer, read without {}", without),
            Layer::layout)
            .key = other.gather(request_.key_memory(), shape);
      }
    };
    std::vector<u64> adjacent_words = view.strides;
    adjacent_words.back() = 1;
    read("its offset", 0, view.strides);
    read("its strides", view.offset, dense);
    if (adjacent_words != dense)
      read("the stride between a key's words", view.offset, adjacent_words);
    if (view.offset != 0 && view.strides != dense) read("its offset or its strides", 0, dense);
  }

  // A value that is added to a counter of 0 has no carry to lose.
  [[nodiscard]] bool is_fold_from_zero() const {
    if (call_.op != Op::fold_in || call_.value < 0) return false;
    for (u64 at = 0; at < call_.key.size(); ++at) {
      const u64 counter_word = at % profile_.key_width - profile_.counter->first_word;
      if (counter_word < profile_.counter->words && call_.key[at] != 0) return false;
    }
    return true;
  }

  void add_carries() {
    const int word_bits = width(profile_.key_dtype);
    const int lanes = profile_.counter->lane_bits;
    for (const int bit : std::set{16, 31, 32, 32 + lanes, 48, 64, 96}) {
      if (bit >= word_bits * static_cast<int>(profile_.counter->words)) continue;
      add("counter-without-carry", fmt::format("the counter without its carry into bit {}", bit),
          Layer::block)
          .key = advanced(profile_, call_.key, -pow2(bit));
      add("counter-with-false-carry",
          fmt::format("the counter with a carry too many into bit {}", bit), Layer::block)
          .key = advanced(profile_, call_.key, pow2(bit));
    }
  }

  void add_parameter(const Parameter& parameter) {
    const auto take = [&](const std::string& how, const Parameter::Value& value) {
      parameter.set(add(kMisreadParameter, parameter.name + " " + how, Layer::other), value);
    };
    const Parameter::Value given = parameter.get(call_);
    if (parameter.type == Parameter::Type::count) return;
    take("left at its default", parameter.fallback);
    if (const auto* real = std::get_if<double>(&given)) {
      for (const DType dtype : {DType::f32, DType::f16, DType::bf16})
        take("rounded to " + name(dtype), round_to(dtype, *real));
      take("with its sign changed", -*real);
      take("cut to a whole number", std::trunc(*real));
      take("squared", *real * *real);
      take("under a square root", std::sqrt(std::abs(*real)));
      take("without its sign", std::abs(*real));
      take("inverted", 1 / *real);
      take("taken from 1", 1 - *real);
      take("doubled", 2 * *real);
      take("halved", *real / 2);
      take("plus 1", *real + 1);
      take("less 1", *real - 1);
    } else if (const auto* integer = std::get_if<Int>(&given)) {
      for (const auto& [text, change] : kWordChanges) {
        const u64 changed = change(static_cast<u64>(*integer));
        take(text, Int{changed});
        take(text, Int{static_cast<std::int64_t>(changed)});
      }
    }
  }

  // A formula that puts its two parameters together in the wrong order.
  void add_mixed_parameters() {
    const auto& parameters = operation(call_.op).parameters;
    Call& swapped =
        add(kMisreadParameter,
            fmt::format("{} and {} swapped", parameters[0].name, parameters[1].name), Layer::other);
    for (const size_t at : {0, 1}) parameters[at].set(swapped, parameters[1 - at].get(call_));
    for (const size_t at : {0, 1}) {
      const Parameter& one = parameters[at];
      const Parameter& other = parameters[1 - at];
      const auto mix = [&]<class Number>(Number mine, Number its) {
        const auto take = [&](const char* how, Number value) {
          one.set(add(kMisreadParameter, fmt::format("{} {} {}", one.name, how, other.name),
                      Layer::other),
                  value);
        };
        take("plus", mine + its);
        take("less", mine - its);
        if constexpr (std::is_same_v<Number, double>) {
          take("times", mine * its);
          take("divided by", mine / its);
        }
      };
      if (one.type == Parameter::Type::real)
        mix(std::get<double>(one.get(call_)), std::get<double>(other.get(call_)));
      if (one.type == Parameter::Type::integer)
        mix(std::get<Int>(one.get(call_)), std::get<Int>(other.get(call_)));
    }
  }

  void change_word(Call& call, u64 word, u64 (*change)(u64)) const {
    for (u64 at = word; at < call.key.size(); at += profile_.key_width)
      call.key.set(at, change(call.key[at]));
  }

  void add_key_words() {
    for (u64 word = 0; word < profile_.key_width; ++word) {
      for (const auto& [text, change] : kWordChanges)
        change_word(add("misread-key", fmt::format("key word {} {}", word, text), Layer::other),
                    word, change);
    }
    Array& reversed = add("misread-key", "the key's words in reverse order", Layer::other).key;
    for (u64 index = 0; index < key_count(call_); ++index) {
      KeyWords key = key_at(reversed, index);
      std::reverse(key.begin(), key.end());
      set_key_at(reversed, index, key);
    }
  }

  const Profile& profile_;
  const Request& request_;
  const Call call_;
  std::vector<Misreading> all_;
};

}  // namespace

std::vector<Misreading> misreadings_of(const Profile& profile, const Request& request,
                                       const std::optional<Call>& earlier) {
  return Misreadings(profile, request).all(earlier);
}

}  // namespace conform
