// Which of a request's variant, replay, windows and views a failure needs.
#include <fmt/format.h>

#include "conformance/experiments/specimen.hpp"

namespace conform {
namespace {

using Answer = Specimen::Answer;
using ViewMember = std::optional<View> Request::*;

const Shape& shape_under(const Request& request, ViewMember member) {
  return member == &Request::key_view ? request.call.key.shape : request.call.shape;
}

bool is_strided(const Request& request, ViewMember member) {
  return request.*member &&
         (request.*member)->strides != View::contiguous(shape_under(request, member)).strides;
}

// True if two elements are enough, at a stride as great as the view's greatest.
bool note_long_stride(Specimen& specimen) {
  constexpr u64 kShortStride = 64;
  const Request given = specimen.request();
  const std::vector<u64>& strides = given.out_view->strides;
  if (strides.empty() || specimen.elements() == 0 || given.key_view ||
      std::ranges::max(strides) <= kShortStride)
    return false;
  // A stride that is cut short can misplace a value, overwrite another, or leave the buffer.
  const auto fails_at = [&](Int stride) {
    Request pair = regrouped(specimen.profile, given, 0, {}, 2);
    pair.out_view = View{static_cast<u64>(stride) + kViewMargin, 0, {static_cast<u64>(stride)}};
    return specimen.adopt(pair) == Answer::fails || specimen.fails_somehow(pair);
  };
  if (!fails_at(std::ranges::max(strides))) return false;
  const auto least = static_cast<u64>(least_failing(0, std::ranges::max(strides), fails_at));
  if (least <= kShortStride) return false;
  specimen.note(Factor::output_view, "an output stride of " + amount_text(least) + " or more",
                [least](const Request& other) {
                  return other.out_view &&
                         std::ranges::any_of(other.out_view->strides,
                                             [&](u64 stride) { return stride >= least; });
                });
  return true;
}

// The request stays as it is, so that no later edit takes its stride back over the limit.
void note_far_stride(Specimen& specimen, ViewMember member, Factor factor) {
  // Shorter ones would run into the other axes.
  constexpr u64 kLeastStride = 256;
  const Request given = specimen.request();
  const std::vector<u64>& strides = (given.*member)->strides;
  const auto axis = std::ranges::max_element(strides) - strides.begin();
  const auto least = static_cast<u64>(least_failing(kLeastStride, strides[axis], [&](Int stride) {
    Request nearer = given;
    (nearer.*member)->strides[axis] = static_cast<u64>(stride);
    return specimen.fails_somehow(nearer);
  }));
  // What is added to it from the other axes may make a round limit a little less.
  const u64 round = std::bit_ceil(least) - least < kLeastStride ? std::bit_ceil(least) : least;
  specimen.note(
      factor,
      fmt::format("{} stride of {}{} or more", factor == Factor::key_view ? "a key" : "an output",
                  round == least ? "" : "about ", amount_text(round)),
      [member](const Request& other) { return other.*member && (other.*member)->is_far; });
}

// Which kind of strides, unless a gap between all elements is enough.
void note_strides(Specimen& specimen, ViewMember member, Factor factor, const std::string& whose) {
  const Shape shape = shape_under(specimen.request(), member);
  const View given = *(specimen.request().*member);
  Request gapped = specimen.request();
  View& view = *(gapped.*member) = View::contiguous(shape);
  for (u64& stride : view.strides) stride *= 2;
  view.offset = given.offset;
  view.size = given.offset + 2 * view.size + kViewMargin;
  std::vector<u64> strides;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1) strides.push_back(given.strides[axis]);
  }
  const char* kind = specimen.fails_somehow(gapped)       ? nullptr
                     : std::ranges::count(strides, 0) > 0 ? "of which one is 0"
                     : !std::ranges::is_sorted(strides, std::greater())
                         ? "that put the axes in another order"
                         : nullptr;
  specimen.note(
      {{factor,
        fmt::format("{} strides {}", whose, kind != nullptr ? kind : "that are not contiguous"),
        kind != nullptr},
       [member](const Request& other) { return is_strided(other, member); }});
}

void drop_view(Specimen& specimen, ViewMember member, const std::string& whose) {
  if (!(specimen.request().*member)) return;
  const auto with_view = [&](const std::function<void(std::optional<View>&)>& change) {
    Request request = specimen.request();
    change(request.*member);
    return specimen.adopt(request);
  };
  if (with_view([](auto& view) { view.reset(); }) != Answer::passes) return;
  const Factor factor = member == &Request::key_view ? Factor::key_view : Factor::output_view;
  if ((specimen.request().*member)->is_far) return note_far_stride(specimen, member, factor);
  if (member == &Request::out_view && note_long_stride(specimen)) return;
  const size_t before = specimen.needs().size();

  const View dense = View::contiguous(shape_under(specimen.request(), member));
  if (is_strided(specimen.request(), member) &&
      with_view([&](auto& view) {
        view = View{view->offset + dense.size + kViewMargin, view->offset, dense.strides};
      }) == Answer::passes) {
    note_strides(specimen, member, factor, whose);
  }
  const auto at_offset = [&](u64 offset) {
    return with_view([&](auto& view) {
      view->size += offset - view->offset;
      view->offset = offset;
    });
  };
  // No vector is wider than this many elements.
  constexpr u64 kAligned = 64;
  if ((specimen.request().*member)->offset != 0 && at_offset(0) == Answer::passes) {
    const bool is_alignment = at_offset(kAligned) == Answer::passes;
    at_offset(1);
    specimen.note(factor,
                  (whose == "key" ? "a key" : "an output") +
                      std::string(is_alignment ? " at an offset that is not aligned"
                                               : " at an offset in its buffer"),
                  [=](const Request& other) {
                    return other.*member && (is_alignment ? (other.*member)->offset % kAligned
                                                          : (other.*member)->offset) != 0;
                  });
  }
  if (specimen.needs().size() == before)
    specimen.note(factor, "a view of the " + whose,
                  [member](const Request& other) { return (other.*member).has_value(); });
}

}  // namespace

void drop_traits(Specimen& specimen) {
  const auto needs = [&](const std::function<void(Request&)>& drop) {
    Request request = specimen.request();
    drop(request);
    return specimen.adopt(request) == Answer::passes;
  };
  if (const auto variant = specimen.request().variant;
      variant && needs([](Request& r) { r.variant.reset(); }))
    specimen.note(Factor::variant, "the variant " + *variant,
                  [variant](const Request& other) { return other.variant == variant; });
  if (specimen.request().replay && needs([](Request& r) {
        r.call = r.effective_call();
        r.replay.reset();
      }))
    specimen.note(Factor::replay, "a replayed graph",
                  [](const Request& other) { return other.replay.has_value(); });
  if (!specimen.request().windows.empty()) {
    const u64 position = specimen.first_wrong();
    if (needs([](Request& r) { r.windows.clear(); }))
      specimen.note(Factor::windows, "windows",
                    [](const Request& other) { return !other.windows.empty(); });
    if (!specimen.request().windows.empty()) {
      needs([&](Request& r) {
        std::erase_if(r.windows, [&](const Range& window) {
          return position < window.first || position >= window.end();
        });
      });
    }
  }
  drop_view(specimen, &Request::key_view, "key");
  drop_view(specimen, &Request::out_view, "output");
}

}  // namespace conform
