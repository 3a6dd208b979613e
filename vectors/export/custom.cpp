#include "vectors/export/custom.hpp"

#include <fmt/format.h>

#include "vectors/golden/generate.hpp"
#include "vectors/inputs/parameters.hpp"

namespace conform {
namespace {

constexpr size_t kMostDraws = 256;
constexpr u64 kMostValues = u64{1} << 25;
// Each value that has a bound, as a normal does, is listed, and costs an evaluation in MPFR.
constexpr u64 kMostNormals = u64{1} << 18;

std::vector<Named<Call>> calls_of(const Profile& profile, Op op, Int seed,
                                  const std::set<Shape>& shapes) {
  const std::string label = "seed-" + decimal(seed);
  const Array key = evaluate(profile, key_call(seed));
  if (op == Op::key) return {{label, key_call(seed)}};
  if (op == Op::split)
    return {{label + "/2", split_call(key, 2)}, {label + "/5", split_call(key, 5)}};
  if (op == Op::fold_in) {
    return {{label + "/0", fold_in_call(key, 0)}, {label + "/7", fold_in_call(key, 7)}};
  }
  std::vector<Named<Call>> calls;
  for (const Feature sampler : samplers(profile)) {
    if (sampler.op != op) continue;
    for (const Shape& shape : shapes) {
      calls.push_back({label + "/" + shape_text(shape), sampler_call(sampler, key, shape)});
    }
  }
  return calls;
}

void require_modest(const Profile& profile, const std::vector<Named<Call>>& calls) {
  Int values = 0;
  Int normals = 0;
  for (const auto& [label, call] : calls) {
    // An empty output's other dimensions must stay within what readers of vectors accept.
    Shape shape = output_shape(profile, call);
    std::erase(shape, 0);
    values += element_count(shape);
    if (operation(call.op).accuracy == Accuracy::bounded) normals += element_count(shape);
  }
  if (values > kMostValues || normals > kMostNormals) {
    throw InputError(fmt::format(
        "these seeds and shapes make {} values, {} of them normals, and the limits are {} and {}; "
        "give fewer or smaller ones, or choose operations with --topic",
        decimal(values), decimal(normals), kMostValues, kMostNormals));
  }
}

}  // namespace

std::vector<std::string> operation_names(const std::set<Feature>& features) {
  std::vector<std::string> names;
  for (const Feature feature : features) {
    if (names.empty() || names.back() != name(feature.op)) names.push_back(name(feature.op));
  }
  return names;
}

std::vector<Topic> custom_topics(const Profile& profile, const std::vector<std::string>& operations,
                                 std::set<Int> seeds, std::set<Shape> shapes) {
  if (seeds.empty()) seeds = {42};
  if (shapes.empty()) shapes = {Shape{9}};
  if (seeds.size() * shapes.size() > kMostDraws) {
    throw InputError(fmt::format("{} seeds times {} shapes is past the limit of {}; give fewer",
                                 seeds.size(), shapes.size(), kMostDraws));
  }
  std::vector<Named<Call>> calls;
  for (const std::string& operation : operations) {
    for (const Int seed : seeds) {
      for (auto& call : calls_of(profile, *parse_op(operation), seed, shapes)) {
        calls.push_back(std::move(call));
      }
    }
  }
  require_modest(profile, calls);

  std::vector<Topic> topics;
  for (auto& [label, call] : calls) {
    const std::string topic = std::string(kCustomPrefix) + name(call.op);
    if (topics.empty() || topics.back().name != topic) topics.push_back({topic});
    topics.back().cases.push_back(make_golden(
        profile, "user/vectors", label, "A seed and a shape of the user's own.", std::move(call)));
  }
  return topics;
}

}  // namespace conform
