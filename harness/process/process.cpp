#include "harness/process/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>
#include <utility>

#include "harness/process/keeper.hpp"

namespace conform {
namespace {

struct Pipe {
  Descriptor read;
  Descriptor write;
};

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw std::system_error(errno, std::generic_category(), "pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

std::pair<Descriptor, Descriptor> make_sockets() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "socketpair");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Process::End end_of_status(int status) {
  if (WIFEXITED(status))
    return {WEXITSTATUS(status) == 0, fmt::format("exited with status {}", WEXITSTATUS(status))};
  const int number = WTERMSIG(status);
  const char* signal_name = sigabbrev_np(number);
  return {false, fmt::format("was killed by signal {} (SIG{}: {})", number,
                             signal_name != nullptr ? signal_name : "?", strsignal(number))};
}

}  // namespace

Process::Process(const Launch& launch) {
  std::signal(SIGPIPE, SIG_IGN);
  // Where it is ignored, the system discards the status of each child.
  std::signal(SIGCHLD, SIG_DFL);
  // Should the keeper be killed, its children become ours.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  start(launch);

  send_launch(socket_, launch);
  KeeperStart started;
  const bool answered = recv(socket_.get(), &started, sizeof started, MSG_WAITALL) > 0;
  group_ = started.group;
  if (answered && started.error == 0) return;
  stop();
  throw CannotStart(launch, answered ? std::strerror(started.error)
                                     : "the process that was to start it ended first");
}

void Process::start(const Launch& launch) {
  Pipe in = make_pipe();
  Pipe out = make_pipe();
  Pipe err = make_pipe();
  auto [near, far] = make_sockets();
  // Large outputs cross in fewer turns. The default size works too, so a refusal is no error.
  fcntl(out.read.get(), F_SETPIPE_SZ, 1 << 20);
  fcntl(in.write.get(), F_SETPIPE_SZ, 1 << 18);
  for (const Descriptor* ours : {&in.write, &out.read, &err.read})
    fcntl(ours->get(), F_SETFL, O_NONBLOCK);

  try {
    keeper_ = spawn_keeper({in.read.get(), out.write.get(), err.write.get()}, far);
  } catch (const std::system_error& error) {
    throw CannotStart(launch, error.code().message());
  }
  input = std::move(in.write);
  output = std::move(out.read);
  log = std::move(err.read);
  socket_ = std::move(near);
}

Process::~Process() { stop(); }

void Process::stop() {
  socket_.close();
  int status = 0;
  waitpid(keeper_, &status, 0);
  if (status == 0 || group_ == 0) return;
  // The keeper was killed. While a child of ours is in the group, its id is still the backend's.
  siginfo_t info{};
  if (waitid(P_PGID, static_cast<id_t>(group_), &info, WEXITED | WNOHANG | WNOWAIT) != 0) return;
  kill(-group_, SIGKILL);
  while (waitpid(-group_, nullptr, 0) > 0) {
  }
}

std::optional<Process::End> Process::end() {
  if (end_) return end_;
  int status = 0;
  const ssize_t count = recv(socket_.get(), &status, sizeof status, MSG_DONTWAIT);
  if (count > 0) end_ = end_of_status(status);
  if (count == 0) end_ = End{false, "lost its parent process"};
  return end_;
}

}  // namespace conform
