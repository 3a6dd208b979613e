// Holds requests to a law of a draw, where there is no oracle. Each is sent with as many keys as it
// takes to see a fault that is as strong as the one at hand, so a short draw does not pass for want
// of values.
#pragma once

#include "conformance/compare/draw_laws.hpp"
#include "conformance/experiments/lab.hpp"

namespace conform {

// For one request, since they are all kept.
inline constexpr u64 kMostSurveyed = u64{1} << 22;

class Survey {
 public:
  Survey(Lab& lab, DrawLaw law) : lab_(lab), law_(law) {}

  // Measures how many values show the fault of this request, and returns many times as many. Empty
  // if it does not show again.
  std::optional<Draws> calibrate(const Request& request);
  // Whether it is too rare for any request to be said to pass.
  [[nodiscard]] bool is_rare() const;
  [[nodiscard]] u64 values_to_pass() const { return values_to_pass_; }

  Observation ask(const Request& request);
  // What the request's own draw breaks by itself.
  std::optional<Breach> breach_alone(const Request& request);

 private:
  // Adds the draw of the next key, the request's own first. False if there is none to be had.
  bool add_draw(const Request& request, Draws& draws);
  [[nodiscard]] std::optional<DrawJudge> judge_of(const Request& request) const;
  [[nodiscard]] u64 draws_to_pass(const Request& request) const;

  Lab& lab_;
  DrawLaw law_;
  u64 values_to_pass_ = 1;
  u64 values_drawn_ = 0;
  Request latest_;
};

}  // namespace conform
