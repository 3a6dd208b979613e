// What a backend is asked, and what it answers.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "conform/oracle/program.hpp"
#include "conformance/backend/description.hpp"
#include "conformance/backend/view.hpp"

namespace conform {

// What a captured graph's inputs are overwritten with.
struct Replay {
  Array key;
  Int value = 0;
};

struct Request {
  Call call;
  std::optional<std::string> variant;
  std::optional<View> key_view;
  std::optional<View> out_view;
  std::vector<Range> windows;
  std::optional<Replay> replay;
  bool digest = false;  // in place of the data

  // The call that the reply answers: under replay, the second run's.
  [[nodiscard]] Call effective_call() const;
  [[nodiscard]] bool has_far_view() const {
    return (key_view && key_view->is_far) || (out_view && out_view->is_far);
  }
  // What `key` must hold in the reply.
  [[nodiscard]] Array key_memory() const;
  // How many elements the reply's data has, for an output of this shape.
  [[nodiscard]] u64 reply_elements(const Shape& shape) const;
};

// To a call that hello lists, `unsupported` means that memory is short, and nothing else.
enum class Status { ok, invalid, unsupported, error };

constexpr auto names_of(Status /*any*/) {
  return std::to_array<NameOf<Status>>({{Status::ok, "ok"},
                                        {Status::invalid, "invalid"},
                                        {Status::unsupported, "unsupported"},
                                        {Status::error, "error"}});
}

struct Reply {
  Status status = Status::ok;
  std::string message;
  Shape shape;
  Array data;  // flat
  Array key;   // flat
  std::string digest;
  double seconds = 0;             // that the operation itself took, where that is known
  bool wrote_outside = false;     // with Status::error: it wrote past a buffer, as `message` tells
  std::optional<Array> next_key;  // flat; of a draw, under that trait

  // Only inside `conform serve`: in place of the bytes of `data`, those that a plug-in wrote, where
  // they lie. They are there while `owner` is.
  struct InPlace {
    static constexpr size_t kLeastBytes = size_t{1} << 16;  // fewer are as quickly copied

    std::span<const u8> bytes;
    std::shared_ptr<void> owner;
  } in_place;
};

// Asks for the gradient, in `weights`, of sum(weights * the step's sample).
struct GradientRequest {
  std::string step;
  Array weights;
};

struct ProgramRequest {
  Program program;
  Arguments arguments;
  std::optional<std::string> variant;
  std::optional<GradientRequest> gradient;
};

using AnyRequest = std::variant<Request, ProgramRequest>;

// What a request asks for, apart from its key, shape and parameters.
struct RequestKind {
  std::optional<Feature> feature;  // none for a program, or for hello
  std::optional<Trait> trait;      // the one whose fields it uses

  [[nodiscard]] bool is_program() const { return !feature && trait; }
  // "uniform-f32 under the trait views"
  [[nodiscard]] std::string text() const;
};

RequestKind kind_of(const Request& request);
RequestKind kind_of(const ProgramRequest& request);

struct ProgramReply {
  Status status = Status::ok;
  std::string message;
  std::vector<Array> outputs;
  std::map<std::string, Array> keys;  // the key inputs, flat, read back after the run
  std::optional<u64> compilations;    // a running total
  Array gradient;
  std::vector<std::string> differentiable;
  bool wrote_outside = false;  // as in a Reply
};

}  // namespace conform
