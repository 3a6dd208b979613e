#include <fmt/format.h>

#include <numeric>

#include "conformance/rules/arrangement.hpp"
#include "conformance/rules/combinations.hpp"
#include "conformance/rules/families.hpp"
#include "conformance/rules/subject.hpp"

namespace conform::rules {
namespace {

std::vector<Named<View>> arrangements(const Shape& shape) {
  std::vector<size_t> order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<Named<View>> all{{"aligned", laid_out(shape, {order, 64, 1, 0})},
                               {"one-element-in", laid_out(shape, {order, 1, 1, 0})},
                               {"two-elements-in", laid_out(shape, {order, 2, 1, 0})},
                               {"every-other", laid_out(shape, {order, 0, 2, 0})}};
  if (shape.size() < 2) return all;
  all.push_back({"padded", laid_out(shape, {order, 0, 1, 3})});
  all.push_back({"transposed", laid_out(shape, {{order.rbegin(), order.rend()}, 0, 1, 0})});
  if (shape.size() < 3) return all;
  std::swap(order[0], order[1]);
  all.push_back({"permuted", laid_out(shape, {order, 0, 1, 0})});
  return all;
}

// Keys that suit an output of this shape, with all but its last axis batched.
Shape leading_batch(const Profile& profile, Shape shape) {
  shape.pop_back();
  return profile.batching == Batching::vmap ? shape : concat(shape, {1});
}

void same_through_views(Probe& probe, const Request& request) {
  const Array contiguous = probe.get(request.call);
  probe.same("strides and alignment change no value", contiguous, probe.get(request));
}

// Whether no two elements of the view share a place, so that it can be written.
bool has_no_overlap(const View& view, const Shape& shape) {
  Array numbered(DType::u8, shape);
  std::iota(numbered.bytes.begin(), numbered.bytes.end(), 0);
  return view.gather(view.scatter(numbered), shape) == numbered;
}

// A test of contiguity can be wrong for any one of these, above all beside a dimension of 1.
void check_small_strides(Probe& probe, const Call& plain, const Shape& shape) {
  constexpr std::array<u64, 6> kStrides{0, 1, 2, 3, 4, 6};
  const Call call = with_key(plain, probe.keys(), shape);
  const Array contiguous = probe.get(call);
  for (u64 number = 0; number < element_count(Shape(shape.size(), kStrides.size())); ++number) {
    View view{.size = 2 * kViewMargin};
    for (u64 left = number; view.strides.size() < shape.size(); left /= kStrides.size())
      view.strides.push_back(kStrides[left % kStrides.size()]);
    if (has_no_overlap(view, shape)) {
      probe.same("strides and alignment change no value", contiguous,
                 probe.get({.call = call, .out_view = view}));
    }
  }
}

void output_cases(Cases& cases) {
  for (const Feature sampler : plain_samplers(cases.profile)) {
    for (const Shape& shape : {Shape{1, 2}, Shape{2, 1}, Shape{2, 2}, Shape{2, 3}, Shape{3, 2},
                               Shape{1, 3}, Shape{2, 1, 2}}) {
      cases.add(sampler, shape_text(shape) + "/small-strides", [=](Probe& probe) {
        check_small_strides(probe, sampler_call(sampler, {}, {}), shape);
      });
    }
  }
  for (const Subject& subject : sampler_subjects(cases.profile)) {
    std::vector<Shape> shapes{{kBulk.length}};
    if (operation(subject.feature.op).elementwise) shapes.push_back({4, 5});
    if (subject.main)
      shapes.insert(shapes.end(),
                    {{0}, {1}, {16}, {3, 64}, {2, 3, 7}, {2, 1, 1, 1, 1}, {2, 3, 2, 2, 3}});
    // With an oracle, the combinations have these.
    if (subject.main && !cases.profile.has_oracle())
      shapes.insert(shapes.end(), {{66'001}, {259, 257}, Shape(10, 2)});
    for (const Shape& shape : shapes) {
      for (const auto& [label, view] : arrangements(shape)) {
        cases.add(subject.feature, shape_text(shape) + "/" + label,
                  [shape, call = subject.plain, view = view](Probe& probe) {
                    same_through_views(
                        probe, {.call = with_key(call, probe.keys(), shape), .out_view = view});
                    if (shape.size() == 1) return;
                    same_through_views(
                        probe, {.call = with_key(
                                    call, probe.keys(leading_batch(probe.profile, shape)), shape),
                                .out_view = view});
                  },
                  {.heavy = element_count(shape) > kBulk.length});
      }
    }
  }
}

void key_cases(Cases& cases) {
  const Profile& profile = cases.profile;
  for (const Subject& subject : subjects(profile)) {
    std::vector<Shape> leads{{3}};
    if (subject.main) leads.insert(leads.end(), {{}, {2}, {3, 4}, {2, 3, 2}});
    if (subject.main && !profile.has_oracle()) leads.push_back({kBulk.length});
    for (const Shape& lead : leads) {
      Call call = subject.plain;
      call.num = call.op == Op::split ? 3 : 0;
      Shape batch = lead;
      if (draws(call.op)) {
        call.shape = concat(lead, {kShort.length});
        if (!lead.empty()) batch = leading_batch(profile, call.shape);
      }
      const Shape key_shape = concat(batch, {profile.key_width});
      for (const auto& [label, view] : arrangements(key_shape)) {
        cases.add(subject.feature, shape_text(batch) + "/" + label, [=, view = view](Probe& probe) {
          same_through_views(
              probe, {.call = with_key(call, probe.keys(batch), call.shape), .key_view = view});
        });
      }
      if (lead.empty()) continue;
      cases.add(subject.feature, shape_text(batch) + "/expanded", [=](Probe& probe) {
        View view = View::contiguous(key_shape);
        view.strides[0] = 0;
        // Reading back what the view can hold makes the keys along that axis equal.
        const Array keys = view.gather(view.scatter(probe.keys(batch)), key_shape);
        same_through_views(probe, {.call = with_key(call, keys, call.shape), .key_view = view});
      });
    }
  }
}

// The elements along `axis` span more than `span` of the buffer, and those along the others lie
// side by side.
View far_view(const Shape& shape, size_t axis, u64 span) {
  constexpr u64 kPast = 64;
  Shape near = shape;
  near[axis] = 1;
  View view = View::contiguous(near);
  view.strides[axis] = span / (shape[axis] - 1) + kPast;
  view.size = view.place_of(element_count(shape) - 1, shape) + 1 + kViewMargin;
  view.is_far = true;
  return view;
}

// Few elements, so that a kernel may choose 32-bit indices by their number. The span is in one
// stride, or only in its product with an index.
void far_cases(Cases& cases) {
  const Profile& profile = cases.profile;
  for (const Subject& subject : subjects(profile)) {
    const Call& plain = subject.plain;
    const auto add = [&](const char* whose, DType dtype,
                         const std::function<void(Probe&, u64)>& body) {
      const u64 limit = u64{1} << 32;
      for (const u64 span : std::set{limit / byte_size(dtype), limit / 2, limit})
        cases.add(subject.feature, fmt::format("{}/{}", whose, span),
                  [=](Probe& probe) { body(probe, span); }, {.tier = Tier::huge});
    };
    add("key", profile.key_dtype, [plain](Probe& probe, u64 span) {
      const Call one = sized(probe, plain, kShort);
      same_through_views(probe, {.call = one, .key_view = far_view(one.key.shape, 0, span)});
      for (const u64 rows : {2, 5}) {
        if (!probe.backend.batches) break;
        const Call batched = sized(probe, plain, {kShort.length, rows});
        same_through_views(probe,
                           {.call = batched, .key_view = far_view(batched.key.shape, 0, span)});
      }
    });
    if (gives_keys(plain.op)) continue;
    add("output", output_dtype(profile, plain), [plain](Probe& probe, u64 span) {
      for (const Shape& shape : {Shape{2}, Shape{5}, Shape{2, 9}, Shape{5, 9}}) {
        if (shape.size() > 1 && !operation(plain.op).elementwise) break;
        same_through_views(probe, {.call = with_key(plain, probe.keys(), shape),
                                   .out_view = far_view(shape, 0, span)});
      }
    });
  }
}

}  // namespace

std::vector<Rule> views() {
  return {
      {"views/outputs",
       RuleKind::law,
       "An output's strides and alignment change no value, and nothing outside it is written.",
       {"GEN-7"},
       output_cases,
       nullptr,
       Trait::views},
      {"views/keys",
       RuleKind::law,
       "A key's strides and alignment change no value.",
       {"GEN-7"},
       key_cases,
       nullptr,
       Trait::views},
      {"views/far",
       RuleKind::law,
       "Strides that reach past 2^31 and 2^32, in elements and in bytes, change no value.",
       {"GEN-7"},
       far_cases,
       nullptr,
       Trait::far_views},
      {"views/combinations",
       RuleKind::value,
       "Views are right at every size and rank, in batches, and across a carry.",
       {"GEN-7"},
       combination_cases(Trait::views),
       nullptr,
       Trait::views},
  };
}

}  // namespace conform::rules
