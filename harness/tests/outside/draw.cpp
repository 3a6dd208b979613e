// Prints the bits of two uniforms, after a call that needs MPFR.
#include <conform/oracle/oracle.hpp>
#include <iostream>

int main() {
  using namespace conform;
  const Profile& profile = *find_oracle_profile("torch-philox4x32");
  const Array key = evaluate(profile, key_call(42));
  expect(profile, sampler_call({Op::normal, DType::f64}, key, {2}), {0, 2});
  const Array values = evaluate(profile, sampler_call({Op::uniform, DType::f32}, key, {2}));
  std::cout << std::hex << values[0] << ' ' << values[1] << '\n';
}
