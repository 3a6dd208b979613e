#include "conformance/cases/request_file.hpp"

#include "conformance/backend/request_json.hpp"
#include "conformance/cases/program_laws.hpp"
#include "conformance/cases/program_trial.hpp"

namespace conform {
namespace {

template <class Kind>
void require_traits(const Description& backend, const Kind& request) {
  if (const auto trait = kind_of(request).trait; trait && !backend.has(*trait))
    throw CaseSkipped{Skip::missing_trait, "the backend lacks the trait " + name(*trait), *trait};
  if (request.variant && std::ranges::count(backend.variants, *request.variant) == 0)
    throw CaseSkipped{Skip::missing_trait, "the backend lacks the variant " + *request.variant,
                      Trait::variants};
}

bool is_of_float_output(const Profile& profile, const ProgramRequest& request) {
  Program alone = request.program;
  std::erase_if(alone.outputs,
                [&](const std::string& name) { return name != request.gradient->step; });
  return !alone.outputs.empty() && gradient_of_sample(profile, alone);
}

}  // namespace

std::string request_file(const Profile& profile, const std::string& note,
                         const std::vector<std::string>& requests) {
  Json file{{"schema_version", kRequestsVersion}, {"profile", profile.name}, {"note", note}};
  for (const std::string& request : requests) file["requests"].push_back(Json::parse(request));
  return json_file(file);
}

Case requests_case(const Rule& rule, const Profile& profile, const Named<Field>& file) {
  file.value.require_version(kRequestsVersion);
  if (!profile.has_oracle())
    file.value.refuse("only a profile with an oracle can judge a file of requests");
  Case made{rule.id + "/" + file.name, &rule};
  std::vector<AnyRequest> requests;
  for (const Field& field : file.value["requests"].items()) {
    if (field["op"].text() == "program") {
      ProgramRequest request = read_program_request(field, profile);
      if (request.gradient && !is_of_float_output(profile, request))
        field["gradient"]["of"].refuse("expected an output that is a sample of floats");
      made.needs.merge(request.program.features());
      requests.emplace_back(std::move(request));
      continue;
    }
    Request request = read_request(field, profile);
    request.digest = false;
    if (!profile.has(request.call.feature()))
      field.refuse(profile.name + " has no " + name(request.call.feature()));
    if (!profile.in_scope(request.call)) field.refuse("these parameters are outside the contract");
    made.needs.insert(request.call.feature());
    requests.emplace_back(std::move(request));
  }
  if (requests.empty()) file.value["requests"].refuse("expected at least one request");
  made.body = [requests](Probe& probe) {
    for (const AnyRequest& any : requests) {
      std::visit([&](const auto& one) { require_traits(probe.backend, one); }, any);
      const auto* request = std::get_if<Request>(&any);
      if (request == nullptr) {
        const auto& program = std::get<ProgramRequest>(any);
        // Its steps would come between an earlier program and what that spoils.
        if (&any == &requests.back()) {
          if (program.variant) probe.variant = program.variant;
          if (program.gradient) return require_constant_sample(probe, program);
          return try_program_once(probe, program.program, program.arguments);
        }
        probe.get(program);
      } else if (refusal(probe.profile, request->call)) {
        probe.check_refused(request->call);
      } else {
        probe.check(*request);
      }
    }
  };
  return made;
}

}  // namespace conform
