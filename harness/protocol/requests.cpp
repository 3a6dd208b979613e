// Requests, as lines.

#include "harness/protocol/line_writer.hpp"
#include "harness/protocol/messages.hpp"
#include "vectors/programs/program_file.hpp"

namespace conform {

std::string hello_line(std::string_view profile) {
  return json_line({{"op", "hello"}, {"protocol", kProtocol}, {"profile", profile}}) + "\n";
}

std::string request_line(const Request& request, u64 id, Wire wire) {
  LineWriter line(wire);
  line.add("id", id);
  line.add("op", name(request.call.op));
  if (takes_key(request.call.op)) line.add_key("key", request.call.key);
  line.add_members(members_after_key(request));
  return line.finish();
}

std::string request_line(const ProgramRequest& request, u64 id, Wire wire) {
  LineWriter line(wire);
  line.add("id", id);
  line.add("op", "program");
  line.add("program", program_json(request.program));
  line.add_object("arguments", [&] {
    for (const auto& [input, key] : request.arguments.keys) line.add_key(input, key);
    for (const auto& [input, value] : request.arguments.values) line.add(input, decimal(value));
  });
  line.add_members(members_after_arguments(request));
  return line.finish();
}

}  // namespace conform
