#pragma once

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include "harness/protocol/messages.hpp"
#include "vectors/encoding/json.hpp"

namespace conform {

// One message. Arrays go straight to text, which for many keys is several times as quick as a tree.
class LineWriter {
 public:
  explicit LineWriter(Wire wire) : wire_(wire) { writer_.StartObject(); }

  void add(const std::string& member, const Json& value) {
    write_text(member);
    write(value);
  }

  // An object, whose members `fill` adds.
  template <class Fill>
  void add_object(const std::string& member, const Fill& fill) {
    write_text(member);
    writer_.StartObject();
    fill();
    writer_.EndObject();
  }

  void add_members(const Json& object) {
    for (const auto& [member, value] : object.items()) add(member, value);
  }

  // `array` must outlive this.
  void add_words(const std::string& member, const Array& array) {
    const size_t digits = width(array.dtype) / 4;
    const u64 count = array.size();
    write_text(member);
    if (wire_ == Wire::attached && count >= kFewestAttached) {
      writer_.Uint64(attachments_.size());
      attachments_.emplace_back(array.bytes);
      return;
    }
    writer_.StartArray();
    // Each word has its quotes and a comma, and the last comma is taken back.
    char* at = text_.Push(count * (digits + 3));
    for (u64 i = 0; i < count; ++i, at += digits + 3) {
      at[0] = at[digits + 1] = '"';
      write_hex(at + 1, array.dtype, array[i]);
      at[digits + 2] = ',';
    }
    if (count > 0) text_.Pop(1);
    writer_.EndArray();
  }

  void add_key(const std::string& member, const Array& key) {
    add_object(member, [&] {
      add("dtype", name(key.dtype));
      add("shape", key.shape);
      add_words("data", key);
    });
  }

  void add_outputs(const std::vector<Array>& outputs) {
    writer_.Key("outputs");
    writer_.StartArray();
    for (const Array& output : outputs) {
      writer_.StartObject();
      add("shape", output.shape);
      add_words("data", output);
      writer_.EndObject();
    }
    writer_.EndArray();
  }

  // With its newline, and then its attachments.
  std::string finish() {
    std::vector<u64> sizes;
    for (const auto bytes : attachments_) sizes.push_back(bytes.size());
    if (!sizes.empty()) add("attachments", sizes);
    writer_.EndObject();
    text_.Put('\n');
    std::string message(text_.GetString(), text_.GetSize());
    for (const auto bytes : attachments_)
      message.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    return message;
  }

 private:
  static constexpr u64 kFewestAttached = 16;

  void write_text(const std::string& text) {
    if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) {
      writer_.String(text.c_str());
    } else {
      const std::string quoted = json_line(text);
      writer_.RawValue(quoted.data(), quoted.size(), rapidjson::kStringType);
    }
  }

  // Counts, shapes and names are most values, and cost less than setting up json_line does.
  void write(const Json& value) {
    if (value.is_number_unsigned()) {
      writer_.Uint64(value.get<u64>());
    } else if (value.is_array()) {
      writer_.StartArray();
      for (const Json& item : value) write(item);
      writer_.EndArray();
    } else if (value.is_object()) {
      writer_.StartObject();
      add_members(value);
      writer_.EndObject();
    } else if (value.is_string()) {
      write_text(value.get_ref<const std::string&>());
    } else {
      const std::string text = json_line(value);
      writer_.RawValue(text.data(), text.size(), rapidjson::kObjectType);
    }
  }

  Wire wire_;
  std::vector<std::span<const u8>> attachments_;
  rapidjson::StringBuffer text_;
  rapidjson::Writer<rapidjson::StringBuffer> writer_{text_};
};

}  // namespace conform
