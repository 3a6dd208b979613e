#include "conformance/mutants/stand_in.hpp"

#include <numeric>
#include <random>
#include <stdexcept>

#include "conformance/backend/profiles.hpp"
#include "vectors/inputs/dice.hpp"
#include "vectors/inputs/parameters.hpp"

namespace conform {
namespace {

// The words of one element.
struct Engine {
  using result_type = u64;

  static constexpr u64 min() { return 0; }
  static constexpr u64 max() { return UINT64_MAX; }
  u64 operator()() { return dice.next(); }

  Dice dice;
};

using Method = std::function<double(Engine&)>;

// Rejects from a uniform proposal, over the part of the range where the density is above e^-40 of
// its greatest.
Method cut_normal(double lower, double upper) {
  const double peak = std::clamp(0.0, lower, upper);
  const double reach = std::sqrt(peak * peak + 80);
  return [=](Engine& engine) {
    while (true) {
      const double x =
          std::uniform_real_distribution(std::max(lower, -reach), std::min(upper, reach))(engine);
      if (std::exponential_distribution()(engine) > (x * x - peak * peak) / 2) return x;
    }
  };
}

Method method_of(const Call& call) {
  const std::string op = name(call.op);
  std::vector<double> given = more_parameters(call);
  for (double& number : given)
    number = is_float(call.dtype) ? round_to(call.dtype, number) : number;
  if (op == "gumbel") return std::extreme_value_distribution();
  if (op == "truncated_normal") return cut_normal(given[0], given[1]);
  if (op == "dropout")
    return [p = call.p](Engine& engine) {
      return std::bernoulli_distribution(p)(engine) ? 0 : 1 / (1 - p);
    };
  // These two keep a spare normal, which one element must not leave to the next.
  if (op == "gamma")
    return [a = given[0]](Engine& engine) { return std::gamma_distribution(a)(engine); };
  if (op == "poisson" && given[0] == 0) return [](Engine&) { return 0; };
  if (op == "poisson") {
    return [law = std::poisson_distribution(given[0])](Engine& engine) mutable {
      law.reset();
      return law(engine);
    };
  }
  if (op != "categorical") throw std::logic_error(op + " needs a method in stand_in.cpp");
  const double largest = *std::max_element(given.begin(), given.end());
  for (double& logit : given) logit = std::exp(logit - largest);
  return std::discrete_distribution(given.begin(), given.end());
}

// The indices that sort the words.
std::vector<u64> order_of(const std::vector<u64>& words) {
  std::vector<u64> order(words.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](u64 a, u64 b) { return words[a] < words[b]; });
  return order;
}

}  // namespace

const Profile& stand_in() {
  static const Profile generator = [] {
    Profile profile = *find_oracle_profile("jax-threefry2x32");
    profile.features = laws_profile({}).features;
    profile.refusal = [](const Call& call) -> std::optional<std::string> {
      if (!has_meaning(call)) return "the parameters have no meaning";
      return std::nullopt;
    };
    profile.randint = [](const Profile& self, Stream stream, const Call& call, std::span<u64> out) {
      self.raw(self, stream, 64, out);
      const auto span = static_cast<u64>(call.int_high - call.int_low - 1);
      for (u64& value : out) {
        Engine engine{{"", value}};
        value =
            static_cast<u64>(call.int_low) + std::uniform_int_distribution<u64>(0, span)(engine);
      }
    };
    profile.next_key = [](const Profile& self, const KeyWords& key, const Call&) {
      return self.fold_in(self, key, UINT64_MAX);
    };
    return profile;
  }();
  return generator;
}

Array sampled(const Profile& generator, const Call& call, Range range, Fusing fusing) {
  const Operation& described = operation(call.op);
  if (described.values) return evaluate(generator, call, range, fusing);
  Array out(output_dtype(generator, call), {range.count});
  const Method method = described.elementwise ? method_of(call) : Method();
  for (u64 done = 0; done < range.count;) {
    Stream stream = generator.locate(generator, call, range.first + done);
    const u64 run = std::min(stream.length - stream.first, range.count - done);
    const u64 skipped = method ? 0 : std::exchange(stream.first, 0);
    std::vector<u64> words(method ? run : stream.length);
    generator.raw(generator, stream, 64, words);
    if (!method) words = order_of(words);
    for (u64 i = 0; i < run; ++i, ++done) {
      Engine engine{{"", words[skipped + i]}};
      const double value = method ? method(engine) : static_cast<double>(words[skipped + i]);
      out.set(done, is_float(out.dtype) ? float_bits(out.dtype, value) : static_cast<u64>(value));
    }
  }
  return out;
}

}  // namespace conform
