// Reading JSON that others wrote. Every accessor checks its type, and throws an InputError that
// says where the value is and what was wanted there.
#pragma once

#include <filesystem>
#include <memory>
#include <nlohmann/json_fwd.hpp>

#include "vectors/encoding/digest.hpp"
#include "vectors/encoding/files.hpp"
#include "vectors/encoding/hex.hpp"
#include "vectors/encoding/json_reader.hpp"
#include "vectors/encoding/names.hpp"
#include "vectors/encoding/suggestion.hpp"
#include "vectors/encoding/text.hpp"

namespace conform {

// Of a key, its words included. Split adds a dimension, and an output may have that many.
inline constexpr size_t kMaxRank = 15;
inline constexpr size_t kMaxOutputRank = kMaxRank + 1;

class Field {
 public:
  // `origin` names the text in errors: a file, or "the reply".
  static Field parse(std::string_view text, const std::string& origin, Spelling spelling,
                     JsonSource source = JsonSource::text);
  static Field load(const std::filesystem::path& path, size_t max_bytes = kMaxFileBytes);
  // A file of JSON values, one after another, as in JSON lines. It is read once, so may be a pipe.
  static std::vector<Field> load_all(const std::filesystem::path& path);

  Field operator[](const std::string& key) const;
  // Empty if the member is absent or null.
  [[nodiscard]] std::optional<Field> find(const std::string& key) const;
  [[nodiscard]] std::vector<Field> items() const;
  [[nodiscard]] std::vector<std::pair<std::string, Field>> members() const;

  [[nodiscard]] bool is_text() const;
  [[nodiscard]] bool is_list() const;
  [[nodiscard]] bool is_object() const;
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::vector<std::string> texts() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] double number() const;
  // A decimal string, or a JSON integer that no parser can have rounded.
  [[nodiscard]] Int integer() const;
  [[nodiscard]] Int integer(Int min, Int max) const;
  [[nodiscard]] u64 natural() const;
  [[nodiscard]] Shape shape(size_t most_dimensions = kMaxOutputRank) const;
  [[nodiscard]] DType dtype() const;
  template <HasNames Enum>
  [[nodiscard]] Enum choice() const {
    if (const auto value = parse_enum<Enum>(text())) return *value;
    refuse(unknown_name("value", text(), all_names<Enum>()));
  }
  [[nodiscard]] u64 bits(DType dtype) const;
  // A list of bit patterns: flat, or exactly filling `shape`.
  [[nodiscard]] Array array(DType dtype) const;
  [[nodiscard]] Array array(DType dtype, const Shape& shape) const;

  [[nodiscard]] std::string text_or(const std::string& key, const std::string& fallback) const;
  [[nodiscard]] bool flag_or(const std::string& key, bool fallback) const;

  // Refuses a `schema_version` that this release does not know.
  void require_version(int newest) const;
  // For files that people write, where a misspelt member would otherwise pass in silence.
  // A message may have any members.
  void allow_only(const std::vector<std::string>& keys) const;

  // From now on, a list of bit patterns anywhere in this text may be given as the index of one of
  // these, which holds its bytes.
  void attach(std::vector<std::vector<u8>> attachments) const;
  // The same value, under another name in errors.
  [[nodiscard]] Field called(const std::string& label) const;
  // Compact JSON, with members in sorted order.
  [[nodiscard]] std::string dump() const;
  [[noreturn]] void refuse(const std::string& problem) const;

 private:
  struct Document;
  Field(std::shared_ptr<Document> document, const nlohmann::json& value, std::string path);
  static Field of(nlohmann::json root, std::string origin, Spelling spelling, JsonSource source);
  [[noreturn]] void wanted(const std::string& what) const;

  std::shared_ptr<Document> document_;
  const nlohmann::json* value_;
  std::string path_;
};

}  // namespace conform
