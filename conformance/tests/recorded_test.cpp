// The oracle against answers of real PyTorch and JAX, which oracle/tests/recorded/record.py took.
#include "catch.hpp"
#include "conformance/compare.hpp"

namespace conform {

TEST_CASE("the oracle accepts every recorded answer of the real frameworks") {
  for (const Profile& profile : oracle_profiles()) {
    const auto lines =
        Field::load_lines(CONFORM_SOURCE_DIR "/oracle/tests/recorded/" + profile.name + ".jsonl");
    REQUIRE(lines.size() > 200);
    REQUIRE(lines.front()["profile"].text() == profile.name);
    for (const Field& line : std::span(lines).subspan(1)) {
      const Call call = read_call(line["request"], profile.key_dtype);
      INFO(profile.name << " " << call_text(call));
      const Field reply = line["reply"];
      REQUIRE((reply["status"].text() == "invalid") == refusal(profile, call).has_value());
      if (refusal(profile, call)) continue;
      REQUIRE(reply["shape"].shape() == output_shape(profile, call));
      const Array data =
          reply["data"].array(output_dtype(profile, call), output_shape(profile, call));
      CHECK(agreement(Sample(data), [&](Range range) {
              return expect(profile, call, range);
            }).holds());
    }
  }
}

}  // namespace conform
