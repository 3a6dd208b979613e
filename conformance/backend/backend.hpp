// The whole boundary to a candidate: it describes itself, and answers one request at a time.
#pragma once

#include <functional>

#include "conformance/backend/description.hpp"
#include "conformance/backend/errors.hpp"
#include "conformance/backend/request.hpp"

namespace conform {

// How a backend's process ended, once its input had.
struct Ending {
  // Slow: it had not exited in time, and was killed. That is no failure.
  enum class Kind { clean, slow, unclean };

  Kind kind = Kind::clean;
  std::string message;
  std::string log;
};

class Backend {
 public:
  virtual ~Backend() = default;

  virtual const Description& describe() = 0;
  virtual Reply call(const Request& request) = 0;
  virtual ProgramReply run(const ProgramRequest& request) = 0;
  // Ends its process, if it has one. The next request meets one that has answered nothing yet.
  virtual Ending finish() = 0;

  // Has `work` called once in each exchange from now on, while the backend makes its answer; an
  // empty function ends that. False if this backend leaves its caller no such time.
  virtual bool while_waiting(const std::function<void()>& /*work*/) { return false; }
  // While it is impatient, a reply that takes far longer than any has so far is a time-out.
  virtual void set_impatient(bool /*is_impatient*/) {}
};

}  // namespace conform
