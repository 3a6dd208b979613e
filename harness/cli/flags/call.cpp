#include "harness/cli/flags/call.hpp"

#include "conform/oracle/operation.hpp"
#include "harness/cli/command.hpp"
#include "vectors/encoding/field.hpp"
#include "vectors/encoding/suggestion.hpp"
#include "vectors/export/custom.hpp"

namespace conform::cli {

Feature feature_in(const Profile& profile, const std::string& op, const std::string& dtype) {
  require_known("operation of " + profile.name, op, operation_names(profile.features));
  std::vector<std::string> dtypes;
  for (const Feature feature : profile.features) {
    if (name(feature.op) == op) dtypes.push_back(name(feature.dtype));
  }
  const Op chosen = *parse_op(op);
  if (gives_keys(chosen)) {
    if (!dtype.empty()) throw InputError(op + " takes no --dtype");
    return {chosen};
  }
  if (dtype.empty()) {
    const Feature usual{chosen, operation(chosen).usual_dtype};
    return profile.has(usual) ? usual : Feature{chosen, *parse_dtype(dtypes.front())};
  }
  if (parse_dtype(dtype) && std::count(dtypes.begin(), dtypes.end(), dtype) == 0)
    throw InputError(op + " has no dtype " + dtype);
  require_known("dtype", dtype, dtypes);
  return {chosen, *parse_dtype(dtype)};
}

Shape parse_shape(const std::string& flag, const std::string& text) {
  const std::string bare =
      text.starts_with('[') && text.ends_with(']') ? text.substr(1, text.size() - 2) : text;
  Shape shape;
  if (bare.empty() || bare == "scalar") return shape;
  for (const std::string& dimension : split_list(bare, ",x"))
    shape.push_back(static_cast<u64>(parse_integer(flag, dimension, 0, pow2(40))));
  if (shape.size() >= kMaxRank) throw InputError(flag + " has too many dimensions");
  return shape;
}

}  // namespace conform::cli
