#include "conformance/backend/request.hpp"

namespace conform {

Call Request::effective_call() const {
  Call effective = call;
  if (replay) {
    effective.key = replay->key;
    effective.value = replay->value;
  }
  return effective;
}

Array Request::key_memory() const {
  const Array& key = replay ? replay->key : call.key;
  return key_view ? key_view->scatter(key) : key.slice({0, key.size()});
}

u64 Request::reply_elements(const Shape& shape) const {
  if (out_view) return out_view->sent_size(shape);
  if (windows.empty()) return element_count(shape);
  u64 count = 0;
  for (const Range& window : windows) count += window.count;
  return count;
}

std::string RequestKind::text() const {
  if (!feature) return trait == Trait::autodiff ? "a program's gradient" : "a program";
  return name(*feature) + (trait ? " under the trait " + name(*trait) : "");
}

RequestKind kind_of(const Request& request) {
  for (const auto& [used, trait] : {std::pair(request.has_far_view(), Trait::far_views),
                                    {request.key_view || request.out_view, Trait::views},
                                    {!request.windows.empty(), Trait::windows},
                                    {request.replay.has_value(), Trait::replay},
                                    {request.variant.has_value(), Trait::variants}}) {
    if (used) return {request.call.feature(), trait};
  }
  return {request.call.feature()};
}

RequestKind kind_of(const ProgramRequest& request) {
  return {.trait = request.gradient ? Trait::autodiff : Trait::programs};
}

}  // namespace conform
