// From the flags that name a backend to a running one.
#pragma once

#include "conformance/mutants/model.hpp"
#include "harness/cli/flags/backend.hpp"
#include "harness/drivers/manifest.hpp"

namespace conform::cli {

// A backend as the user named it. Nothing runs until `connect`.
class Target {
 public:
  // Throws InputError.
  Target(const BackendFlags& flags, const std::vector<std::string>& command);

  // From the flags, the manifest, the transcript or the mutant, in that order.
  [[nodiscard]] const std::string& profile() const { return profile_; }
  [[nodiscard]] const Manifest& manifest() const { return manifest_; }
  // What to run when the user does not say: a transcript's cases, or a huge mutant's rule.
  [[nodiscard]] const Selection& own_selection() const { return own_selection_; }

  // Under a supervisor, in a process of its own.
  [[nodiscard]] std::unique_ptr<Backend> connect() const;
  // Becomes that process.
  void serve() const;

  // `words`, then the flags that name this backend again, then `more`, then `-- COMMAND`.
  [[nodiscard]] std::string command_line(std::vector<std::string> words,
                                         const std::vector<std::string>& more) const;

 private:
  void resolve(const std::string& name);
  void resolve_by_name(const std::string& name);
  void resolve_module(const std::string& module);
  void resolve_mutant(const std::string& name);
  [[nodiscard]] Launch launch() const;
  [[nodiscard]] std::unique_ptr<Backend> open_here(const std::string& profile) const;

  BackendFlags flags_;
  std::vector<std::string> command_;
  Manifest manifest_;
  std::string profile_;
  Selection own_selection_;
  // For a backend that is built on the oracle.
  bool is_model_ = false;
  const Mutant* mutant_ = nullptr;
  const Dialect* dialect_ = nullptr;
  std::filesystem::path transcript_;
};

// The profile with which to judge a backend. Under `laws` this asks the backend for its keys.
Profile profile_of(const Target& target, Backend& backend);

}  // namespace conform::cli
