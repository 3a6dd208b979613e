#include "conformance/vector_answers.hpp"

#include <fmt/format.h>

#include "conformance/compare.hpp"

namespace conform {
namespace {

// Up to here normals get the exact intervals of the golden vectors, and past it the gate's.
constexpr u64 kLongestExactInterval = u64{1} << 16;
// A digest is short, so nothing else bounds the work that it asks for.
constexpr u64 kLongestDigested = u64{1} << 25;

bool first_line_is_whole(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  try {
    return Field::parse(text.substr(0, text.find('\n')), "", Spelling::relaxed).is_object();
  } catch (const InputError&) {
    return text.empty();
  }
}

Failure wrong_answer(Symptom symptom, std::string message,
                     std::optional<Difference> difference = {}) {
  return {.symptom = symptom, .message = std::move(message), .difference = std::move(difference)};
}

std::optional<Failure> miscounted(u64 expected, u64 actual) {
  if (expected == actual) return std::nullopt;
  return wrong_answer(Symptom::wrong_shape,
                      fmt::format("expected {} values, found {}", expected, actual));
}

Status status_in(const Field& reply) {
  const std::string text = reply.text_or("status", "ok");
  const auto status = parse_enum(text, Status::error);
  if (!status) {
    reply["status"].refuse(
        fmt::format("expected ok, invalid, unsupported or error, found \"{}\"", excerpt(text)));
  }
  return *status;
}

class AnswerJudge {
 public:
  AnswerJudge(const Profile& profile, NormalClass normal, const std::vector<Topic>& known)
      : profile_(profile), normal_(normal), known_(known) {
    for (const Topic& topic : known) {
      for (const Golden& golden : topic.cases) calls_[golden.id] = &golden.call;
      for (const BlockTrace& block : topic.blocks) blocks_[block.id] = &block;
    }
  }

  void add(const Field& answer, size_t number) {
    const Field reply = answer["reply"];
    if (const auto request = answer.find("request")) {
      const auto id = answer.find("id");
      const Call call = call_in(*request);
      for (const auto& [known_id, known_call] : calls_) {
        if (*known_call == call) answered_.insert(known_id);
      }
      return add_call(id && id->is_text() ? id->text() : fmt::format("answer {}", number), call,
                      reply);
    }
    if (!answer.find("id")) answer.refuse("an answer needs \"id\" or \"request\"");
    const std::string id = answer["id"].text();
    answered_.insert(id);
    if (blocks_.contains(id)) return add_block(*blocks_.at(id), reply);
    if (!calls_.contains(id)) {
      answer["id"].refuse(
          fmt::format("{} has no case \"{}\"; check --profile, and give the --seed and --shape "
                      "that made the vectors",
                      profile_.name, excerpt(id, 200)));
    }
    add_call(id, *calls_.at(id), reply);
  }

  AnswerTally finish(const std::set<std::string>& due) {
    const auto account_for = [&](const std::string& id, const std::string& what, bool needed) {
      if (answered_.contains(id)) return;
      if (needed || attempted_.contains(what)) {
        tally_.missing.push_back(id);
      } else {
        ++tally_.skipped[what + " is optional, and has no answers"];
      }
    };
    for (const Topic& topic : known_) {
      if (!due.contains(topic.name)) continue;
      for (const Golden& golden : topic.cases) {
        const Feature feature = golden.call.feature();
        account_for(golden.id, name(feature), profile_.required.contains(feature));
      }
      for (const BlockTrace& block : topic.blocks) account_for(block.id, "block", false);
    }
    return std::move(tally_);
  }

 private:
  [[nodiscard]] Call call_in(const Field& request) const {
    for (const char* member : {"key_view", "out_view", "windows", "replay"}) {
      if (request.find(member)) request[member].refuse("only `conform run` judges this trait");
    }
    Call call = read_call(request, profile_.key_dtype);
    if (!profile_.features.contains(call.feature())) {
      request.refuse(fmt::format("{} has no {}", profile_.name, name(call.feature())));
    }
    if (call.op != Op::key && call.key.dtype != profile_.key_dtype) {
      request["key"].refuse(
          fmt::format("the keys of {} are {}", profile_.name, name(profile_.key_dtype)));
    }
    return call;
  }

  void add_call(const std::string& label, const Call& call, const Field& reply) {
    const Status status = status_in(reply);
    const auto reason = refusal(profile_, call);
    if (status == Status::unsupported && !profile_.required.contains(call.feature())) {
      ++tally_.skipped[name(call.feature()) + " is optional, and was answered `unsupported`"];
      return;
    }
    attempted_.insert(name(call.feature()));
    // Where the contract is silent an answer is never wrong. It counts if it follows the formula
    // all the same, but normal has no bound there to be held to.
    const bool silent = !reason && !profile_.in_scope(call);
    const bool unbounded = silent && call.op == Op::normal;
    std::optional<Failure> failure;
    if (status != (reason ? Status::invalid : Status::ok)) {
      failure = wrong_status(reply, reason);
    } else if (!reason && !unbounded) {
      failure = wrong_output(call, reply);
    }
    if (silent && (failure || unbounded)) {
      ++tally_.skipped["the contract is silent on these parameters"];
      return;
    }
    if (failure) failure->request = call_text(call);
    record(label, std::move(failure));
  }

  void add_block(const BlockTrace& block, const Field& reply) {
    const Status status = status_in(reply);
    if (status == Status::unsupported) {
      ++tally_.skipped["block is optional, and was answered `unsupported`"];
      return;
    }
    attempted_.insert("block");
    if (status != Status::ok) return record(block.id, wrong_status(reply, std::nullopt));
    Array expected(DType::u32, {static_cast<u64>(profile_.block.words)});
    for (u64 i = 0; i < expected.size(); ++i) expected.set(i, block.rounds.back()[i]);
    const Array actual = reply["data"].array(DType::u32);
    tally_.values += actual.size();
    auto failure = miscounted(expected.size(), actual.size());
    if (!failure && actual != expected) {
      failure = wrong_answer(Symptom::wrong_values,
                             "wrong words; block.json has the state after each round",
                             exact_difference(expected, actual));
    }
    record(block.id, std::move(failure));
  }

  static Failure wrong_status(const Field& reply, const std::optional<std::string>& reason) {
    const Status status = status_in(reply);
    const auto message = reply.find("message");
    const std::string said = fmt::format("the answer is `{}`{}", name(status),
                                         message ? " (" + excerpt(message->text(), 200) + ")" : "");
    if (reason) {
      return wrong_answer(Symptom::accepted_invalid,
                          fmt::format("{}, but must be `invalid`: {}", said, *reason));
    }
    return wrong_answer(status == Status::invalid ? Symptom::refused_valid : Symptom::error_reply,
                        said + ", but the request is valid");
  }

  std::optional<Failure> wrong_output(const Call& call, const Field& reply) {
    const Shape shape = output_shape(profile_, call);
    if (const auto given = reply.find("shape"); given && given->shape() != shape) {
      return wrong_answer(Symptom::wrong_shape,
                          fmt::format("expected shape {}, found {}", shape_text(shape),
                                      shape_text(given->shape())));
    }
    if (const auto after = reply.find("key"); after && call.op != Op::key) {
      const Array key = after->array(call.key.dtype, {call.key.size()});
      if (key.bytes != call.key.bytes) {
        return wrong_answer(Symptom::key_changed, "the call changed its key",
                            exact_difference(call.key, key));
      }
    }
    const u64 count = element_count(shape);
    if (!reply.find("data") && reply.find("sha256")) {
      return wrong_digest(call, count, reply["sha256"]);
    }
    const Array actual = reply["data"].array(output_dtype(profile_, call));
    if (auto failure = miscounted(count, actual.size())) return failure;
    tally_.values += count;
    const Golden golden{
        .expected = expect(profile_, call, {0, count}, {normal_, count <= kLongestExactInterval})};
    auto difference = golden_difference(golden, actual, normal_);
    if (!difference) return std::nullopt;
    return wrong_answer(Symptom::wrong_values, "wrong values", std::move(difference));
  }

  std::optional<Failure> wrong_digest(const Call& call, u64 count, const Field& digest) {
    if (call.op == Op::normal) digest.refuse("normal has no exact bits; give \"data\"");
    if (count > kLongestDigested) digest.refuse("the output is past the limit of 2^25 values");
    std::string actual = digest.text();
    for (char& digit : actual) digit = static_cast<char>(std::tolower(static_cast<u8>(digit)));
    if (actual.starts_with("0x")) actual.erase(0, 2);
    if (actual.size() != 64 || actual.find_first_not_of("0123456789abcdef") != std::string::npos) {
      digest.refuse("expected 64 hex digits");
    }
    tally_.values += count;
    const Expectation expected = expect(profile_, call, {0, count});
    const std::string wanted = sha256(expected.first.bytes);
    if (actual == wanted ||
        (expected.kind == Expectation::Kind::either && actual == sha256(expected.second.bytes))) {
      return std::nullopt;
    }
    return wrong_answer(Symptom::wrong_values,
                        "wrong digest; answer with \"data\" to see the first wrong index",
                        Difference{.expected = "SHA-256 " + wanted, .actual = "SHA-256 " + actual});
  }

  void record(const std::string& label, std::optional<Failure> failure) {
    if (failure) {
      tally_.wrong.push_back({label, std::move(*failure)});
    } else {
      ++tally_.right;
    }
  }

  const Profile& profile_;
  NormalClass normal_;
  const std::vector<Topic>& known_;
  std::map<std::string, const Call*> calls_;
  std::map<std::string, const BlockTrace*> blocks_;
  std::set<std::string> answered_;
  std::set<std::string> attempted_;  // names of features, and "block"
  AnswerTally tally_;
};

}  // namespace

bool AnswerFile::goes_by_id() const {
  return std::any_of(answers.begin(), answers.end(),
                     [](const Field& answer) { return !answer.find("request"); });
}

AnswerFile load_answers(const std::filesystem::path& path) {
  // Read once, since the file may be a pipe.
  std::string text = read_text(path);
  // A serial console may end its lines with CR alone.
  if (text.find('\n') == std::string::npos) std::replace(text.begin(), text.end(), '\r', '\n');
  std::vector<Field> values;
  if (first_line_is_whole(text)) {
    size_t number = 0;
    for (std::string_view rest = text; !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      ++number;
      if (line.find_first_not_of(" \t\r") == std::string_view::npos) continue;
      values.push_back(
          Field::parse(line, fmt::format("{}, line {}", path.string(), number), Spelling::relaxed));
    }
  } else {
    const Field whole = Field::parse(text, path.string(), Spelling::relaxed);
    values = whole.is_list() ? whole.items() : std::vector{whole};
  }

  AnswerFile file;
  if (!values.empty() && !values[0].find("reply") && !values[0].find("request") &&
      !values[0].find("id")) {
    const Field header = values[0];
    values.erase(values.begin());
    if (header.find("schema_version")) header.require_version(kAnswersVersion);
    if (header.find("cases")) header.refuse("these are vectors, not a port's answers to them");
    if (header.find("profile")) file.profile = profile_named_in(header).name;
    const auto normal = parse_enum(header.text_or("normal", "strict"), NormalClass::fast);
    if (!normal) header["normal"].refuse("expected strict or fast");
    file.normal = *normal;
    if (const auto list = header.find("answers")) file.answers = list->items();
  }
  file.answers.insert(file.answers.end(), values.begin(), values.end());
  if (file.answers.empty()) {
    throw InputError(path.string() + " holds no answers; see `conform vectors check --help`");
  }
  return file;
}

AnswerTally judge_answers(const Profile& profile, const AnswerFile& file,
                          const std::vector<Topic>& known, const std::set<std::string>& due) {
  AnswerJudge judge(profile, file.normal, known);
  for (size_t i = 0; i < file.answers.size(); ++i) judge.add(file.answers[i], i + 1);
  return judge.finish(due);
}

}  // namespace conform
