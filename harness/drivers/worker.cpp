#include "harness/drivers/worker.hpp"

#include <fmt/format.h>
#include <poll.h>

#include "harness/process/interrupt.hpp"
#include "vectors/encoding/field.hpp"

namespace conform {
namespace {

using namespace std::chrono_literals;

constexpr size_t kLogTailBytes = 2000;
constexpr size_t kReadBytes = size_t{1} << 16;
constexpr size_t kRawBytes = size_t{1} << 18;
// How often to look for an exit that no pipe shows, because a grandchild holds it open.
constexpr int kTickMilliseconds = 50;
// Between a pipe's closing and the exit status: a core dump or a driver's teardown takes time.
constexpr auto kExitPatience = 2s;

}  // namespace

void Worker::drain_log() {
  std::array<char, kReadBytes> piece;
  const ssize_t count = read(process_.log.get(), piece.data(), piece.size());
  if (count == 0) process_.log.close();
  if (count <= 0) return;
  const auto kept = std::min(static_cast<size_t>(count), kLogTailBytes);
  log_.append(piece.data() + count - kept, kept);
  if (log_.size() > kLogTailBytes) log_.erase(0, log_.size() - kLogTailBytes);
}

void Worker::lose(BackendLost::Kind kind, const std::string& cause) {
  drain_log();
  throw BackendLost(kind, cause, log_);
}

std::optional<Process::End> Worker::await_end(std::chrono::duration<double> patience) {
  for (const auto limit = Clock::now() + patience; !process_.end() && Clock::now() < limit;) {
    stop_if_interrupted();
    pollfd log{process_.log.get(), POLLIN, 0};
    if (poll(&log, 1, 1) > 0) drain_log();
  }
  return process_.end();
}

void Worker::lose_to_exit(const char* activity, const char* if_alive) {
  const auto end = await_end(kExitPatience);
  std::string cause = fmt::format("the backend {} {}", end ? end->text : if_alive, activity);
  if (!received_.empty()) cause += fmt::format(", after writing \"{}\"", excerpt(received_));
  lose(end ? BackendLost::Kind::crash : BackendLost::Kind::protocol_error, cause);
}

void Worker::await(const Descriptor& descriptor, short events, const char* activity) {
  for (bool ended = false;;) {
    stop_if_interrupted();
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline_ - Clock::now()).count();
    if (left <= 0) {
      std::string cause =
          fmt::format("the backend was still silent after {:.3g} s {}", allowed_seconds_, activity);
      cause += received_.empty()
                   ? "; it hangs, did not flush its reply, or needs a longer --timeout"
                   : fmt::format(", with an unfinished line: \"{}\"", excerpt(received_));
      lose(BackendLost::Kind::timeout, cause);
    }
    std::array<pollfd, 2> waits{{{descriptor.get(), events, 0}, {process_.log.get(), POLLIN, 0}}};
    poll(waits.data(), waits.size(), static_cast<int>(std::min<long>(left, kTickMilliseconds)));
    if (waits[1].revents != 0) drain_log();
    if (waits[0].revents != 0) return;
    // One more turn after an exit, for what it wrote just before.
    if (std::exchange(ended, process_.end().has_value())) lose_to_exit(activity, "");
  }
}

size_t Worker::read_some(void* target, size_t most, const char* activity) {
  watcher_.watch(process_.output.get());
  while (true) {
    await(process_.output, POLLIN, activity);
    const ssize_t count = read(process_.output.get(), target, most);
    if (count > 0) return static_cast<size_t>(count);
    if (count == 0) lose_to_exit(activity, "closed its stdout");
  }
}

std::string Worker::exchange(std::string_view request, double seconds, size_t longest_line,
                             const std::function<void()>& meanwhile) {
  allowed_seconds_ = seconds;
  deadline_ = Clock::now() +
              std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
  while (!request.empty()) {
    const ssize_t count = write(process_.input.get(), request.data(), request.size());
    if (count >= 0) {
      request.remove_prefix(static_cast<size_t>(count));
    } else if (errno == EPIPE) {
      // What it wrote before it went, or how it ended, says more than the broken pipe.
      break;
    } else {
      await(process_.input, POLLOUT, "while a request was being sent");
    }
  }
  if (meanwhile) {
    const auto left = deadline_ - Clock::now();
    meanwhile();
    deadline_ = Clock::now() + left;
  }

  size_t end = std::string::npos;
  for (size_t searched = 0; (end = received_.find('\n', searched)) == std::string::npos;) {
    if (received_.size() > longest_line) {
      lose(BackendLost::Kind::protocol_error,
           fmt::format(
               "the reply's line goes on past {} bytes, more than this request can need: \"{}\"",
               longest_line, excerpt(received_)));
    }
    searched = received_.size();
    std::array<char, kReadBytes> piece;
    received_.append(piece.data(), read_some(piece.data(), piece.size(), "while a reply was due"));
  }
  std::string line = received_.substr(0, end);
  received_.erase(0, end + 1);
  return line;
}

std::vector<u8> Worker::read_raw(size_t count) {
  size_t done = std::min(count, received_.size());
  std::vector<u8> bytes;
  bytes.reserve(count);
  const auto* early = reinterpret_cast<const u8*>(received_.data());
  bytes.assign(early, early + done);
  received_.erase(0, done);
  while (done < count) {
    // Room is made a little at a time, so that its zeros are overwritten while still in the cache.
    bytes.resize(std::min(count, done + kRawBytes));
    done += read_some(&bytes[done], bytes.size() - done, "with a reply's raw bytes cut short");
  }
  return bytes;
}

void Worker::require_silence() {
  if (received_.empty()) return;
  lose(BackendLost::Kind::protocol_error,
       fmt::format("stray bytes on stdout after the reply: \"{}\"", excerpt(received_)));
}

Ending Worker::finish(double seconds) {
  process_.input.close();
  const auto end = await_end(std::chrono::duration<double>(seconds));
  drain_log();
  if (end && end->clean) return {};
  return {end ? Ending::Kind::unclean : Ending::Kind::slow,
          fmt::format("at the end of its input, the backend {}",
                      end ? end->text : "did not exit, and was killed"),
          log_};
}

}  // namespace conform
