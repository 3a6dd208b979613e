// The members of Target that start a backend, or become one.
#include <fmt/format.h>
#include <unistd.h>

#include "harness/cli/target.hpp"
#include "harness/cli/terminal.hpp"
#include "harness/drivers/build_digest.hpp"
#include "harness/drivers/installation.hpp"
#include "harness/drivers/plugin/host.hpp"
#include "harness/drivers/serve.hpp"
#include "harness/drivers/supervisor.hpp"
#include "harness/drivers/transcript.hpp"

namespace conform::cli {
namespace {

// A backend whose file was never built.
class Missing : public Backend {
 public:
  explicit Missing(std::string reason) : reason_(std::move(reason)) {}

  const Description& describe() override { throw BackendUnavailable(reason_); }
  Reply call(const Request& /*request*/) override { throw BackendUnavailable(reason_); }
  ProgramReply run(const ProgramRequest& /*request*/) override {
    throw BackendUnavailable(reason_);
  }
  Ending finish() override { return {}; }

 private:
  std::string reason_;
};

}  // namespace

Launch Target::launch() const {
  Launch launch = manifest_.launch;
  if (launch.command.empty()) {
    launch.command = {own_executable().string(), "serve",
                      "--backend=" + (is_model_ ? flags_.backend : manifest_.plugin.string())};
  }
  if (!manifest_.device.empty()) launch.command.push_back("--device=" + manifest_.device);
  if (!manifest_.impl.empty()) launch.command.push_back("--impl=" + manifest_.impl);
  return launch;
}

std::unique_ptr<Backend> Target::connect() const {
  if (!transcript_.empty()) return std::make_unique<TranscriptBackend>(transcript_);
  std::error_code ignored;
  if (!manifest_.plugin.empty() && !std::filesystem::exists(manifest_.plugin, ignored)) {
    return std::make_unique<Missing>(
        fmt::format("{} has not been built{}{}", manifest_.plugin.string(),
                    manifest_.if_missing.empty() ? "" : "; ", manifest_.if_missing));
  }
  const auto warn = [](const std::string& text) {
    const size_t end = text.find('\n');
    complain(text.substr(0, end), text.substr(end + 1));
  };
  Launch worker = launch();
  const bool is_our_own = manifest_.launch.command.empty();
  if (is_our_own) worker.environment[kLockstepVariable] = "1";
  return std::make_unique<Supervisor>(
      Supervisor::Options{worker, profile_, flags_.timeout,
                          command_.empty() ? std::optional(manifest_.if_missing) : std::nullopt,
                          warn, manifest_.impl, is_our_own ? "" : build_digest(manifest_.launch),
                          is_our_own ? Wire::attached : Wire::protocol});
}

std::unique_ptr<Backend> Target::open_here(const std::string& profile) const {
  if (!is_model_) {
    std::error_code ignored;
    if (!std::filesystem::exists(manifest_.plugin, ignored)) connect()->describe();
    return open_plugin(manifest_.plugin, {profile, manifest_.device, manifest_.impl});
  }
  const Profile& generator = *generator_for(profile);
  if (mutant_ != nullptr && !mutant_->applies_to(generator))
    throw UnsupportedProfile("this mutant's fault cannot occur there");
  return std::make_unique<ModelBackend>(generator, mutant_, dialect_);
}

void Target::serve() const {
  if (!transcript_.empty())
    throw InputError("a transcript is judged with `conform run`, not served");
  const Launch& declared = manifest_.launch;
  // The loader reads variables such as LD_LIBRARY_PATH only when a program starts.
  std::error_code ignored;
  const bool needs_new_process = (!declared.environment.empty() || !declared.directory.empty()) &&
                                 std::filesystem::exists(manifest_.plugin, ignored);
  if (!declared.command.empty() || needs_new_process) {
    try {
      exec_launch(launch());
    } catch (const CannotStart& error) {
      const std::string reason = fmt::format("{}; {}", error.what(), manifest_.if_missing);
      return conform::serve(stdin, stdout,
                            [&](const std::string&) { return std::make_unique<Missing>(reason); });
    }
  }
  // The protocol gets streams of its own, so that a plug-in's printf lands in the log.
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> out(fdopen(dup(STDOUT_FILENO), "w"),
                                                            std::fclose);
  if (!out) throw InputError("stdout is closed");
  dup2(STDERR_FILENO, STDOUT_FILENO);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  conform::serve(
      stdin, out.get(), [&](const std::string& profile) { return open_here(profile); },
      manifest_.impl, is_model_ ? "" : build_digest(manifest_.plugin));
}

}  // namespace conform::cli
