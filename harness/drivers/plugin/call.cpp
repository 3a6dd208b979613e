#include "harness/drivers/plugin/call.hpp"

#include <array>
#include <chrono>
#include <optional>
#include <string>

#include "conform/oracle/layout.hpp"
#include "harness/drivers/plugin/graph.hpp"
#include "harness/drivers/plugin/request.hpp"

namespace conform {
namespace {

// A thread block of 256 that each store 16 bytes.
constexpr size_t kCallGuard = 4096;

class GuardedCall {
 public:
  GuardedCall(PluginMemory& memory, const Profile& profile, const Request& request)
      : request_(request),
        key_place_{&key_, request.call.key.dtype, request.call.key.shape,
                   request.key_view.value_or(View::contiguous(request.call.key.shape))},
        out_place_{
            &out_, output_dtype(profile, request.call), output_shape(profile, request.call),
            request.out_view.value_or(View::contiguous(output_shape(profile, request.call)))},
        key_(memory, "the key", key_place_.dtype, key_place_.view, key_place_.shape, kCallGuard),
        out_(memory, "the output", out_place_.dtype, out_place_.view, out_place_.shape,
             kCallGuard) {
    if (request.replay && request.call.op == Op::fold_in)
      value_.emplace(memory, "the fold value", DType::u64, 1, kCallGuard);
    write_inputs(request.call.key, request.call.value);
    // A sweep never repeats a key for a digest, so whatever an unwritten element holds is wrong.
    // That spares it a pass over host memory.
    if (wants_digest() && memory.is_on_host()) {
      out_.fill_guards();
    } else {
      out_.fill();
    }
  }

  Reply answer(PluginLibrary& plugin) {
    const BoundRequest bound(request_.call, key_place_, out_place_, value_ ? &*value_ : nullptr,
                             request_.variant);
    const auto start = std::chrono::steady_clock::now();
    if (request_.replay) {
      replay(plugin, bound);
    } else {
      attempt([&] { plugin.invoke(&conform_plugin::run, bound.get()); });
    }
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    Reply reply = read_back();
    reply.seconds = elapsed.count();
    return reply;
  }

 private:
  [[nodiscard]] bool wants_digest() const { return request_.digest && request_.windows.empty(); }

  void write_inputs(const Array& key, Int value) {
    written_key_ = request_.key_view ? request_.key_view->scatter(key) : key;
    key_.write(written_key_);
    written_value_ = value;
    if (value_) value_->write(fold_value_array(value));
  }

  void check_value(const std::string& culprit) const {
    if (value_) value_->check_unchanged(fold_value_array(written_value_), culprit);
  }

  template <class Work>
  void attempt(const Work& work) const {
    inspect_if_refused(work, [&] {
      out_.check_guards();
      key_.check_unchanged(written_key_, "a refused call");
      check_value("a refused call");
    });
  }

  void replay(PluginLibrary& plugin, const BoundRequest& bound) {
    std::optional<CapturedGraph> graph;
    attempt([&] { graph.emplace(plugin, std::array{bound.get()}); });
    attempt([&] { graph->launch(); });
    out_.check_guards();
    check_value("the graph");
    // If it changed the key, the reply must show that key and not a new one.
    if (key_.check_guards_and_read().bytes != written_key_.bytes) return;
    out_.fill();
    write_inputs(request_.replay->key, request_.replay->value);
    attempt([&] { graph->launch(); });
  }

  [[nodiscard]] Reply read_back() {
    Reply reply{.shape = out_place_.shape};
    reply.data.dtype = out_place_.dtype;
    const bool wants_all = request_.windows.empty() && !request_.digest;
    if (wants_all && out_.is_worth_lending()) {
      out_.check_guards();
      reply.in_place = std::move(out_).lend();
    } else if (wants_all) {
      reply.data = out_.check_guards_and_read();
    } else {
      out_.check_guards();
      if (wants_digest()) reply.digest = out_.digest();
      for (const Range& window : request_.windows) reply.data.append(out_.read(window));
    }
    reply.key = key_.check_guards_and_read();
    check_value("the graph");
    return reply;
  }

  const Request& request_;
  Place key_place_;
  Place out_place_;
  Buffer key_;
  Buffer out_;
  std::optional<Buffer> value_;
  Array written_key_;
  Int written_value_ = 0;
};

}  // namespace

Reply call_plugin(PluginLibrary& plugin, PluginMemory& memory, const Profile& profile,
                  const Request& request) {
  return GuardedCall(memory, profile, request).answer(plugin);
}

}  // namespace conform
