// Says which output of a compiled program is wrong, and what it holds.
#pragma once

#include "conformance/diagnosis/identity.hpp"

namespace conform {

// The call of each step but the picks, with the keys that the oracle gives it.
std::vector<Named<Call>> step_calls(const Profile& profile, const Program& program,
                                    const Arguments& arguments);

struct WrongOutput {
  std::string step;
  Call call;
  const Array& values;
};

// The first that a step other than a pick gives.
std::optional<WrongOutput> wrong_output(const Profile& profile, NormalClass normal,
                                        const ProgramRequest& request,
                                        const std::vector<Array>& outputs);

// `earlier` is a run that the outputs depend on.
std::optional<Identity> identify_in_program(const Profile& profile, NormalClass normal,
                                            const ProgramRequest& request,
                                            const std::vector<Array>& outputs,
                                            const std::optional<ProgramRequest>& earlier);

}  // namespace conform
