// The `random123` backend: every profile, one element at a time, on Random123's block functions.
#include "frontend/engine.hpp"
#include "random123/profiles.hpp"

namespace conform::backends::random123 {
namespace {

class ScalarEngine final : public Engine {
 public:
  explicit ScalarEngine(Profile profile) : offer_{"random123", profile, operations_of(profile)} {}

  const Offer& offer() const override { return offer_; }

  void run(const Job& job) const override {
    if (offer_.profile == Profile::kTorchPhilox) {
      run_torch(job);
    } else {
      run_jax(offer_.profile, job);
    }
  }

 private:
  Offer offer_;
};

std::unique_ptr<Engine> make_engine(std::string_view profile) {
  // `laws` takes any generator, and threefry2x32 keeps every law.
  return std::make_unique<ScalarEngine>(profile == "laws" ? Profile::kJaxThreefry
                                                          : profile_named(profile));
}

}  // namespace
}  // namespace conform::backends::random123

const conform_plugin* conform_get_plugin() {
  return conform::backends::entry_points(conform::backends::random123::make_engine);
}
