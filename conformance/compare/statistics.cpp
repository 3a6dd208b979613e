#include "conformance/compare/statistics.hpp"

#include <fmt/format.h>

#include <cmath>

#include "vectors/encoding/text.hpp"

namespace conform {

double surprise(const Count& count) {
  if (count.trials == 0) return 0;
  const double seen = static_cast<double>(count.hits) / static_cast<double>(count.trials);
  const double nearest = std::min(std::max(seen, count.least), count.most);
  const auto term = [](double q, double p) { return q == 0 ? 0 : q * std::log(q / p); };
  return static_cast<double>(count.trials) * (term(seen, nearest) + term(1 - seen, 1 - nearest));
}

std::optional<std::string> implausible(const std::vector<Count>& counts, double chance) {
  const double limit = std::log(2 * static_cast<double>(counts.size()) / chance);
  const auto worst =
      std::max_element(counts.begin(), counts.end(),
                       [](const Count& a, const Count& b) { return surprise(a) < surprise(b); });
  if (worst == counts.end() || surprise(*worst) <= limit) return std::nullopt;
  const double expected = worst->probability * static_cast<double>(worst->trials);
  return fmt::format(
      "{} came {} in {}; {}{} were expected", worst->event, counted(worst->hits, "time"),
      grouped(worst->trials),
      worst->least == 0 && worst->most == worst->probability && expected > 0 ? "at most " : "",
      expected < 10 ? fmt::format("{:.2g}", expected) : grouped(std::llround(expected)));
}

}  // namespace conform
