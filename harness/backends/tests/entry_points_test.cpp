// What a host other than conform's may do: free its requests early, or get them wrong.
#include <array>
#include <memory>

#include "catch.hpp"
#include "frontend/engine.hpp"

namespace conform::backends {
namespace {

// Writes its key's words, with the fold value added to the second.
class AddingEngine final : public Engine {
 public:
  const Offer& offer() const override { return offer_; }

  void run(const Job& job) const override {
    const Key key = job.layout.key_at(Walk(job.layout.keys, 0).next());
    Walk(job.layout.out, 0)
        .put(std::array{static_cast<uint32_t>(key[0]),
                        static_cast<uint32_t>(key[1] + job.first_child)});
  }

 private:
  Offer offer_ = {"adding", Profile::kJaxThreefry, {{CONFORM_OP_FOLD_IN, 0}}, {"left", "right"}};
};

class OpenPlugin {
 public:
  using Words = std::array<uint32_t, 2>;

  OpenPlugin() {
    const conform_options options = {sizeof options, "jax-threefry2x32", "", ""};
    conform_description description = {.size = sizeof description};
    REQUIRE(table.open(&options, &description, &state, &message) == CONFORM_OK);
  }
  ~OpenPlugin() { table.close(state); }

  conform_request fold_in(Words& from, Words& to) const {
    return {.size = sizeof(conform_request),
            .op = CONFORM_OP_FOLD_IN,
            .key = {from.data(), CONFORM_U32, 1, &extent, &stride},
            .out = {to.data(), CONFORM_U32, 1, &extent, &stride}};
  }

  const conform_plugin& table = *entry_points(
      [](std::string_view) -> std::unique_ptr<Engine> { return std::make_unique<AddingEngine>(); });
  void* state = nullptr;
  conform_message message{};
  int64_t extent = 2;
  int64_t stride = 1;
  Words key = {1, 10};
  Words out = {};
};

}  // namespace

TEST_CASE_METHOD(OpenPlugin, "a graph outlives its requests and reads memory at each launch") {
  Words middle = {};
  uint64_t value = 5;
  std::array requests = {fold_in(key, middle), fold_in(middle, out)};
  requests[0].value = {100, 0};
  requests[1].value_in_memory = &value;
  const std::array<const conform_request*, 2> pointers = {&requests[0], &requests[1]};
  void* graph = nullptr;
  REQUIRE(table.capture(state, pointers.data(), 2, &graph, &message) == CONFORM_OK);
  requests = {};
  extent = stride = 0;

  CHECK(table.launch(state, graph, &message) == CONFORM_OK);
  CHECK(out == Words{1, 115});

  key = {2, 20};
  value = 7;
  CHECK(table.launch(state, graph, &message) == CONFORM_OK);
  CHECK(out == Words{2, 127});

  value = uint64_t{1} << 32;
  CHECK(table.launch(state, graph, &message) == CONFORM_INVALID);
  CHECK(table.release(state, graph, &message) == CONFORM_OK);
}

TEST_CASE_METHOD(OpenPlugin, "a request that cannot be served writes nothing") {
  conform_request request = fold_in(key, out);
  const int64_t too_short = 1;

  SECTION("an unknown variant") {
    request.variant = "middle";
    CHECK(table.run(state, &request, &message) == CONFORM_UNSUPPORTED);
    CHECK_THAT(message.text, containing("left, right"));
  }
  SECTION("an operation that was not offered") {
    request.op = CONFORM_OP_SPLIT;
    CHECK(table.run(state, &request, &message) == CONFORM_UNSUPPORTED);
  }
  SECTION("an output too small for the result") {
    request.out.shape = &too_short;
    CHECK(table.run(state, &request, &message) == CONFORM_ERROR);
  }
  SECTION("a request without its size") {
    request.size = 0;
    CHECK(table.run(state, &request, &message) == CONFORM_ERROR);
  }
  CHECK(out == Words{});
}

}  // namespace conform::backends
