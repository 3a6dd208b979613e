#include "harness/protocol/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>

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

std::vector<char*> pointers(std::vector<std::string>& texts) {
  std::vector<char*> all(texts.size() + 1);
  std::transform(texts.begin(), texts.end(), all.begin(),
                 [](std::string& text) { return text.data(); });
  return all;
}

std::vector<std::string> environment_of(const Launch& launch) {
  std::vector<std::string> all;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!launch.environment.contains(text.substr(0, text.find('=')))) all.push_back(text);
  }
  for (const auto& [variable, value] : launch.environment)
    all.push_back(fmt::format("{}={}", variable, value));
  return all;
}

CannotStart cannot_start(const Launch& launch, int error) {
  return CannotStart(
      fmt::format("cannot start {}: {}", launch.command.front(), std::strerror(error)));
}

// `streams` become its stdin, stdout and stderr; -1 is /dev/null. A `group` of 0 makes a new one.
pid_t spawn(Launch launch, std::array<int, 3> streams, pid_t group) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < 3; ++stream) {
    if (streams[stream] < 0) {
      posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    } else {
      posix_spawn_file_actions_adddup2(&actions, streams[stream], stream);
    }
  }
  if (!launch.directory.empty())
    posix_spawn_file_actions_addchdir_np(&actions, launch.directory.c_str());

  // We ignore SIGPIPE, and a child would inherit that.
  sigset_t defaults;
  sigemptyset(&defaults);
  sigaddset(&defaults, SIGPIPE);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &defaults);
  posix_spawnattr_setpgroup(&attributes, group);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

  std::vector<std::string> environment = environment_of(launch);
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, launch.command.front().c_str(), &actions, &attributes,
                                 pointers(launch.command).data(), pointers(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw cannot_start(launch, error);
  return pid;
}

}  // namespace

Process::Process(const Launch& launch) {
  std::signal(SIGPIPE, SIG_IGN);
  // Its orphans become our children, so that we can wait until they are gone.
  prctl(PR_SET_CHILD_SUBREAPER, 1);

  Pipe in = make_pipe();
  Pipe out = make_pipe();
  Pipe err = make_pipe();
  Pipe life = make_pipe();
  // Large outputs cross in fewer turns. The default size works too, so a refusal is no error.
  fcntl(out.read.get(), F_SETPIPE_SZ, 1 << 20);
  for (const Descriptor* ours : {&in.write, &out.read, &err.read})
    fcntl(ours->get(), F_SETFL, O_NONBLOCK);

  pid_ = spawn(launch, {in.read.get(), out.write.get(), err.write.get()}, 0);
  try {
    spawn({{"/bin/sh", "-c", "read -r line; kill -s KILL 0"}}, {life.read.get(), -1, -1}, pid_);
  } catch (const CannotStart&) {
    // With no shell there is no watchdog; the destructor still ends the group.
    life.write.close();
  }
  input = std::move(in.write);
  output = std::move(out.read);
  log = std::move(err.read);
  lifeline_ = std::move(life.write);
}

Process::~Process() {
  // The child has not been waited for, so its id cannot have passed to another process.
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
  while (waitpid(-pid_, nullptr, 0) > 0) {
  }
}

std::optional<Process::End> Process::end() const {
  siginfo_t info{};
  if (waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
      info.si_pid == 0)
    return std::nullopt;
  if (info.si_code == CLD_EXITED)
    return End{info.si_status == 0, fmt::format("exited with status {}", info.si_status)};
  const char* signal_name = sigabbrev_np(info.si_status);
  return End{false,
             fmt::format("was killed by signal {} (SIG{}: {})", info.si_status,
                         signal_name != nullptr ? signal_name : "?", strsignal(info.si_status))};
}

void become(const Launch& launch) {
  std::vector<std::string> command = launch.command;
  std::vector<std::string> environment = environment_of(launch);
  if (launch.directory.empty() || chdir(launch.directory.c_str()) == 0) {
    execvpe(command.front().c_str(), pointers(command).data(), pointers(environment).data());
  }
  throw cannot_start(launch, errno);
}

}  // namespace conform
