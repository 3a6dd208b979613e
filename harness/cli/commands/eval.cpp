#include <fmt/format.h>

#include "conform/oracle/oracle.hpp"
#include "conformance/backend/request_json.hpp"
#include "conformance/compare/compare.hpp"
#include "conformance/diagnosis/program_identity.hpp"
#include "harness/cli/ending.hpp"
#include "harness/cli/flags/call.hpp"
#include "harness/cli/target.hpp"
#include "harness/cli/terminal.hpp"
#include "vectors/encoding/call_json.hpp"
#include "vectors/encoding/text.hpp"
#include "vectors/golden/ignored.hpp"

namespace conform::cli {
namespace {

constexpr u64 kMostPrinted = u64{1} << 22;

struct EvalFlags {
  BackendFlags backend;
  std::string op;
  std::string dtype;
  // The operation's other arguments, by flag.
  std::map<std::string, std::string> given;
};

// Whether the user is to blame for a reply that is not `ok`, and not the backend.
bool is_fair_refusal(const Profile& profile, const Call& call, const Reply& reply) {
  return reply.status == Status::invalid &&
         (!profile.has_oracle() || refusal(profile, call) || !profile.in_scope(call));
}

Parameter::Value parse_value(const Parameter& parameter, const std::string& text) {
  const std::string flag = "--" + parameter.name;
  if (parameter.type == Parameter::Type::real) return parse_number(flag, text);
  if (parameter.type == Parameter::Type::count)
    return parse_integer(flag, text, -pow2(40), pow2(40));
  if (parameter.type == Parameter::Type::integer)
    return parse_integer(flag, text, -pow2(126), pow2(126));
  std::vector<double> numbers;
  for (const std::string& item : split_list(text)) numbers.push_back(parse_number(flag, item));
  return numbers;
}

std::string value_words(const Parameter::Value& value) {
  if (const auto* integer = std::get_if<Int>(&value)) return decimal(*integer);
  if (const auto* real = std::get_if<double>(&value)) return fmt::format("{}", *real);
  return fmt::format("{}", fmt::join(std::get<std::vector<double>>(value), ","));
}

// Hands out the arguments, so that one which the operation does not take can be refused.
class CallReader {
 public:
  CallReader(const EvalFlags& flags, const Profile& profile, Backend& backend)
      : left_(flags.given), profile_(profile), backend_(backend) {
    std::erase_if(left_, [](const auto& entry) { return entry.second.empty(); });
  }

  Call read(Feature feature) {
    Call call{.op = feature.op, .dtype = feature.dtype};
    if (takes_key(call.op)) call.key = key();
    if (draws(call.op)) call.shape = parse_shape("--shape", take("--shape").value_or("4"));
    for (const Parameter& parameter : operation(call.op).parameters) {
      const auto text = take("--" + parameter.name);
      parameter.set(call, text ? parse_value(parameter, *text) : parameter.fallback);
    }
    if (!left_.empty())
      throw InputError(
          fmt::format("{} does not apply to this call of {}", left_.begin()->first, name(call.op)));
    return call;
  }

 private:
  std::optional<std::string> take(const std::string& flag) {
    auto entry = left_.extract(flag);
    return entry ? std::optional(entry.mapped()) : std::nullopt;
  }

  Array key() {
    const auto words = take("--key");
    if (!words) {
      const Call call =
          key_call(parse_integer("--seed", take("--seed").value_or("0"), -pow2(126), pow2(126)));
      const Reply made = backend_.call({call});
      if (is_fair_refusal(profile_, call, made))
        throw InputError("--seed was refused: " + made.message);
      if (made.status != Status::ok) {
        throw BackendLost(
            BackendLost::Kind::protocol_error,
            fmt::format("key(SEED) was answered `{}`: {}", name(made.status), made.message), "");
      }
      return made.data;
    }
    std::vector<u64> values;
    for (const std::string& word : split_list(*words)) {
      const auto bits = parse_hex(word, profile_.key_dtype, Spelling::relaxed);
      if (!bits)
        throw InputError(
            fmt::format("--key takes words of {} hex digits, or shorter ones after 0x, not \"{}\"",
                        width(profile_.key_dtype) / 4, excerpt(word)));
      values.push_back(*bits);
    }
    const auto batch = take("--batch");
    const Shape shape =
        concat(batch ? parse_shape("--batch", *batch) : Shape{}, {profile_.key_width});
    if (element_count(shape) != values.size())
      throw InputError(fmt::format("--key has {} words, and needs {}; see --batch", values.size(),
                                   element_count(shape)));
    return {profile_.key_dtype, shape, values};
  }

  std::map<std::string, std::string> left_;
  const Profile& profile_;
  Backend& backend_;
};

// What else would conform at an element.
std::string alternatives(const Expectation& expected, u64 i) {
  if (expected.kind == Expectation::Kind::exact || expected.first[i] == expected.second[i])
    return "";
  const DType dtype = expected.first.dtype;
  const char* form =
      expected.kind == Expectation::Kind::either ? "unfused {}, fused {}" : "accepted: {} to {}";
  return fmt::format(fmt::runtime(form), hex(dtype, expected.first[i]),
                     hex(dtype, expected.second[i]));
}

void print_output(const Reply& reply, const Expectation& expected) {
  const Array& data = reply.data;
  print(fmt::format("{} [{}]\n", name(data.dtype), fmt::join(reply.shape, ",")));
  for (u64 i = 0; i < data.size(); ++i) {
    std::string line = fmt::format(
        "{:>5}  {}  {:<24}  {}", i, hex(data.dtype, data[i]), value_text(data.dtype, data[i]),
        expected.first.size() == data.size() ? alternatives(expected, i) : "");
    line.erase(line.find_last_not_of(' ') + 1);
    print(line + "\n");
  }
  if (reply.next_key)
    print(fmt::format("next key  {}\n", fmt::join(hex_list(*reply.next_key), ",")));
}

// One request, or a list of them.
std::vector<AnyRequest> requests_in_json(const EvalFlags& flags, const Profile& profile) {
  auto others = flags.given;
  others["--dtype"] = flags.dtype;
  for (const auto& [flag, value] : others) {
    if (!value.empty()) throw InputError(flag + " does not apply to a request; put it in the JSON");
  }
  const Field given = Field::parse(flags.op, "the request", Spelling::relaxed);
  IgnoredMembers ignored("the argument");
  std::vector<AnyRequest> requests;
  for (const Field& request : given.is_list() ? given.items() : std::vector{given}) {
    ignored.check_request(request, true);
    if (request["op"].text() == "program") {
      requests.emplace_back(read_program_request(request, profile));
    } else {
      std::get<Request>(requests.emplace_back(read_request(request, profile))).digest = false;
    }
  }
  for (const std::string& phrase : ignored.phrases()) complain(phrase);
  if (requests.empty()) given.refuse("the list has no request");
  return requests;
}

void require_supported(const Description& backend, const RequestKind& kind) {
  if (kind.feature && !backend.features.contains(*kind.feature))
    throw InputError("the backend has no " + name(*kind.feature));
  if (kind.trait && !backend.has(*kind.trait))
    throw InputError("the backend lacks the trait " + name(*kind.trait));
}

// Eval shows an answer, right or wrong. What it knows to be wrong, it says.
void print_and_remark(const Profile& profile, const Request& request, Reply reply,
                      NormalClass normal) {
  const Call call = request.effective_call();
  if (takes_key(call.op) && reply.key.bytes != request.key_memory().bytes)
    complain("the key is different after the call");
  if (const auto& view = request.out_view; view && reply.shape == call.shape) {
    const Array buffer = std::exchange(reply.data, view->gather(reply.data, call.shape));
    if (view->scatter(reply.data).bytes != buffer.bytes)
      complain("the buffer was written outside the output's view");
  }
  const bool has_contract = profile.has_oracle() && profile.features.contains(call.feature());
  const auto reason = has_contract ? refusal(profile, call) : std::nullopt;
  if (!has_contract || reason || !profile.in_scope(call)) {
    print_output(reply, {});
    if (has_contract) {
      complain(reason ? "this answer is wrong: the call must be refused: " + *reason
                      : "these parameters are outside the contract, so backends may differ");
    }
    return;
  }
  const Expecter oracle = [&](Range range) { return expect(profile, call, range, {normal}); };
  print_output(reply,
               request.windows.empty() ? oracle(whole_output(profile, call)) : Expectation{});
  const JudgedOutput output(reply.data, request.windows);
  const char* advice = "without a backend, eval prints the oracle's";
  if (reply.shape != output_shape(profile, call)) {
    complain(fmt::format("this answer is wrong; {}", advice));
  } else if (!agreement(output, oracle).holds() && !is_widened(profile, call, output)) {
    complain(fmt::format("this answer is wrong, first at element {}; {}",
                         mismatch(output, oracle, 1).difference.index, advice));
  }
}

void require_printable(u64 elements) {
  if (elements > kMostPrinted)
    throw InputError(fmt::format("eval prints at most {}", counted(kMostPrinted, "element")));
}

Exit show(const Profile& profile, Backend& backend, const Request& request) {
  require_printable(request.reply_elements(output_shape(profile, request.call)));
  const Reply reply = backend.call(request);
  if (reply.status != Status::ok) {
    complain(name(reply.status) + ": " + reply.message);
    return is_fair_refusal(profile, request.call, reply) ? Exit::bad_input : Exit::failed;
  }
  print_and_remark(profile, request, reply, backend.describe().normal);
  return Exit::passed;
}

Exit show(const Profile& profile, Backend& backend, const ProgramRequest& request) {
  const ProgramReply reply = backend.run(request);
  if (reply.status != Status::ok) {
    complain(name(reply.status) + ": " + reply.message);
    return Exit::failed;
  }
  for (size_t i = 0; i < reply.outputs.size(); ++i) {
    require_printable(reply.outputs[i].size());
    print(printable(request.program.outputs[i]) + ": ");
    print_output({.shape = reply.outputs[i].shape, .data = reply.outputs[i]}, {});
  }
  if (request.gradient) {
    print("gradient: ");
    print_output({.shape = request.gradient->weights.shape, .data = reply.gradient}, {});
    for (const std::string& step : reply.differentiable)
      complain(fmt::format("\"{}\" carries a gradient", step));
  }
  if (!profile.has_oracle()) return Exit::passed;
  if (const auto wrong = wrong_output(profile, backend.describe().normal, request, reply.outputs))
    complain(fmt::format("output \"{}\" is wrong; without a backend, eval prints the oracle's",
                         wrong->step));
  return Exit::passed;
}

Exit eval_command(EvalFlags flags, const Invocation& invocation) {
  if (!flags.backend.name_one() && invocation.command.empty()) flags.backend.backend = "oracle";
  const Target target(flags.backend, invocation.command);
  const auto backend = target.connect();
  const Profile profile = profile_of(target, *backend);

  const std::vector<AnyRequest> requests =
      flags.op.starts_with('{') || flags.op.starts_with('[')
          ? requests_in_json(flags, profile)
          : std::vector<AnyRequest>{Request{CallReader(flags, profile, *backend)
                                                .read(feature_in(profile, flags.op, flags.dtype))}};
  for (const AnyRequest& any : requests) {
    require_supported(backend->describe(),
                      std::visit([](const auto& one) { return kind_of(one); }, any));
  }
  for (const AnyRequest& any : std::span(requests).first(requests.size() - 1)) {
    // With no oracle, the last reply can be held only to those before it.
    if (!profile.has_oracle()) {
      std::visit([&](const auto& one) { show(profile, *backend, one); }, any);
    } else if (const auto* program = std::get_if<ProgramRequest>(&any)) {
      backend->run(*program);
    } else {
      backend->call(std::get<Request>(any));
    }
  }
  const Exit exit =
      std::visit([&](const auto& last) { return show(profile, *backend, last); }, requests.back());
  return accept_ending(backend->finish()) ? exit : Exit::failed;
}

}  // namespace

void add_eval(Command& root) {
  const auto flags = std::make_shared<EvalFlags>();
  Command command = root.add("eval", "Print one operation's answer, as bits and as values");
  std::string names;
  std::map<std::string, std::vector<std::string>> uses;  // by flag
  for (const Operation& described : operations()) {
    names += described.name + ", ";
    for (const Parameter& parameter : described.parameters)
      uses["--" + parameter.name].push_back(
          fmt::format("{} (default: {})", described.name, value_words(parameter.fallback)));
  }
  uses["--seed"] = {"The key is key(SEED) (default: 0)"};
  uses["--key"] = {"Or its words in hex, with commas between"};
  uses["--batch"] = {"The batch shape of --key, such as 3,1"};
  uses["--shape"] = {"A sampler's output shape, such as 2,3 (default: 4)"};
  command
      .required(
          "op,--op", flags->op,
          names +
              "or as JSON a request, or a list of which the last is printed, or under `laws` all")
      .option("--dtype", flags->dtype,
              "A sampler's dtype (default: f32, u32 for bits, i32 for other integers)");
  for (const auto& [flag, help] : uses)
    command.option(flag, flags->given[flag], fmt::format("{}", fmt::join(help, ", ")));
  add_backend_flags(command, flags->backend);
  command
      .examples({"conform eval uniform --seed=42 --shape=2",
                 "conform eval split --key=0x2a,0x0 --num=3 --backend=torch"})
      .does([flags](const Invocation& invocation) { return eval_command(*flags, invocation); },
            true);
}

}  // namespace conform::cli
