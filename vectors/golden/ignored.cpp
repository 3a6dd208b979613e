#include "vectors/golden/ignored.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "vectors/encoding/json.hpp"
#include "vectors/encoding/suggestion.hpp"

namespace conform {
namespace {

constexpr size_t kMostNamed = 20;

// What NumPy, JAX and PyTorch call our parameters.
constexpr std::array<std::pair<std::string_view, std::string_view>, 14> kOtherNames{{
    {"minval", "low"},
    {"min", "low"},
    {"from", "low"},
    {"maxval", "high"},
    {"max", "high"},
    {"to", "high"},
    {"loc", "mean"},
    {"mu", "mean"},
    {"scale", "std"},
    {"sigma", "std"},
    {"stddev", "std"},
    {"prob", "p"},
    {"size", "shape"},
    {"data", "value"},
}};

// The forms of `expect`, in the order in which its reader looks for one.
constexpr std::array kExpectForms{"refusal", "sha256", "interval", "one_of", "exact"};

std::string spelling_advice(const std::string& member, const std::vector<std::string>& absent) {
  for (const auto& [theirs, ours] : kOtherNames) {
    if (member == theirs && std::count(absent.begin(), absent.end(), ours) > 0)
      return fmt::format("unknown member \"{}\"; did you mean \"{}\"?", member, ours);
  }
  return unknown_name("member", member, absent);
}

std::optional<Field> member_of(const Field& object, const std::string& name) {
  return object.is_object() ? object.find(name) : std::nullopt;
}

std::vector<Field> items_of(const Field& object, const std::string& name) {
  const auto list = member_of(object, name);
  return list && list->is_list() ? list->items() : std::vector<Field>{};
}

}  // namespace

void IgnoredMembers::check(const Field& object, const std::string& noun,
                           const std::vector<std::string>& known) {
  if (!object.is_object()) return;
  for (const auto& [member, value] : object.members()) {
    if (std::count(known.begin(), known.end(), member) > 0) continue;
    if (findings_.size() >= kMostNamed && !findings_.contains({noun, member})) {
      ++unnamed_;
      continue;
    }
    Finding& finding = findings_[{noun, member}];
    if (finding.count++ > 0) continue;
    std::vector<std::string> absent = known;
    std::erase_if(absent, [&](const std::string& name) { return object.find(name).has_value(); });
    finding.advice = spelling_advice(member, absent);
  }
}

void IgnoredMembers::check_key(const Field& key) { check(key, "key", {"dtype", "shape", "data"}); }

void IgnoredMembers::check_request(const Field& request, bool with_traits) {
  const auto op_name = member_of(request, "op");
  const auto op = op_name && op_name->is_text() ? parse_op(op_name->text()) : std::nullopt;
  if (!op) return;
  Json written{{"id", nullptr}, {"op", nullptr}, {takes_key(*op) ? "key" : "algorithm", nullptr}};
  write_parameters(written, {.op = *op});
  std::vector<std::string> known;
  for (const auto& member : written.items()) known.push_back(member.key());
  if (with_traits)
    known.insert(known.end(), {"variant", "key_view", "out_view", "windows", "replay"});
  check(request, name(*op) + " request", known);
  if (const auto key = request.find("key")) check_key(*key);
}

void IgnoredMembers::check_requests(const Field& file) {
  check(file, "file of requests", {"schema_version", "profile", "note", "requests"});
  for (const Field& request : items_of(file, "requests")) check_request(request, true);
}

void IgnoredMembers::check_expect(const Field& expect) {
  std::vector<std::string> known{"dtype", "shape", "zeros_equal", "fast_interval", "next_key"};
  known.insert(known.end(), kExpectForms.begin(), kExpectForms.end());
  check(expect, "expectation", known);
  const char* used = nullptr;
  for (const char* form : kExpectForms) {
    if (!member_of(expect, form)) continue;
    if (used == nullptr) {
      used = form;
      continue;
    }
    Finding& finding = findings_[{"expectation", form}];
    finding.advice = fmt::format("\"{}\", since \"{}\" is there too", form, used);
    ++finding.count;
  }
  for (const char* form : {"interval", "fast_interval"}) {
    if (const auto ends = member_of(expect, form)) check(*ends, "interval", {"low", "high"});
  }
}

void IgnoredMembers::check_vectors(const Field& file) {
  check(file, "file",
        {"$schema", "schema_version", "description", "profile", "topic", "frozen_from", "cases",
         "blocks"});
  for (const Field& entry : items_of(file, "cases")) {
    check(entry, "case", {"id", "rule", "purpose", "request", "expect"});
    if (const auto request = member_of(entry, "request")) check_request(*request);
    if (const auto expect = member_of(entry, "expect")) check_expect(*expect);
  }
}

void IgnoredMembers::check_program(const Field& file) {
  if (const auto after = member_of(file, "after"))
    check(*after, "earlier program", {"schema_version", "inputs", "steps", "outputs"});
  if (const auto arguments = member_of(file, "arguments"); arguments && arguments->is_object()) {
    for (const auto& [input, value] : arguments->members()) check_key(value);
  }
  for (const Field& entry : items_of(file, "expected")) {
    check(entry, "expected output", {"output", "expect"});
    if (const auto expect = member_of(entry, "expect")) check_expect(*expect);
  }
}

std::vector<std::string> IgnoredMembers::phrases() const {
  std::vector<std::string> all;
  all.reserve(findings_.size() + 1);
  for (const auto& [place, finding] : findings_) {
    all.push_back(fmt::format("{}: ignored in {} {}{}: {}", origin_, finding.count, place.first,
                              finding.count == 1 ? "" : "s", finding.advice));
  }
  if (unnamed_ > 0)
    all.push_back(fmt::format("{}: ignored {} more unknown members", origin_, unnamed_));
  return all;
}

}  // namespace conform
