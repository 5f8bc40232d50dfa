#include "coordinator/cluster/remote_launcher.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fcntl.h>
#include <sys/mman.h>

#include <array>
#include <format>

#include "runtime/text/text_format.h"

namespace braid {
namespace {

constexpr int exit_diagnostics_timeout_ms = 500;
constexpr int ssh_failure_exit_code = 255;

using CommandLine = std::vector<std::string>;

void append_arguments(CommandLine& arguments, const CommandLine& suffix) {
  arguments.insert(arguments.end(), suffix.begin(), suffix.end());
}

// The step may use all of the job's resources on the host, concurrently with the job's other steps.
CommandLine make_srun_command(const Host& host, const CommandLine& command, Session session) {
  CommandLine arguments{"srun",
                        "--jobid=" + host.slurm_job,
                        "--nodelist=" + host.name,
                        "--nodes=1",
                        "--ntasks=1",
                        "--ntasks-per-node=1",
                        "--overlap",
                        "--whole",
                        "--cpu-bind=none",
                        "--mpi=none",
                        "--job-name=braid",
                        "--chdir=/",
                        "--quiet"};
  if (session == Session::terminal) arguments.emplace_back("--pty");
  append_arguments(arguments, command);
  return arguments;
}

// ssh uses the first value of each option, so the user's options come first.
CommandLine make_ssh_command(const Host& host, const CommandLine& command, Session session) {
  CommandLine arguments = host.ssh;
  arguments.emplace_back(session == Session::terminal ? "-t" : "-T");
  if (session == Session::unattended) append_arguments(arguments, {"-o", "BatchMode=yes", "-o", "ConnectTimeout=15"});
  append_arguments(arguments, {"--", host.login, "exec " + shell_quote(command)});
  return arguments;
}

std::pair<FileDescriptor, FileDescriptor> make_pipe() {
  std::array ends{-1, -1};
  const bool created = pipe2(ends.data(), O_CLOEXEC) == 0;
  return {FileDescriptor(created ? ends[0] : -1, "make a pipe"), FileDescriptor(ends[1], "make a pipe")};
}

}  // namespace

CommandLine make_remote_command(const Host& host, const CommandLine& command, Session session) {
  return host.slurm_job.empty() ? make_ssh_command(host, command, session) : make_srun_command(host, command, session);
}

RemoteLauncher::RemoteLauncher(const Host& host)
    : host_(host), errors_(memfd_create("errors", MFD_CLOEXEC), "keep ssh's errors") {
  auto [child_input, to] = make_pipe();
  auto [from, child_output] = make_pipe();
  channel_.emplace(std::move(from), std::move(to));
  // Killing srun kills its step before it can clean up. An orphaned srun forwards end-of-file to the gateway instead.
  process_.emplace(make_remote_command(host, {host.braid, "gateway"}, Session::unattended),
                   ChildProcess::Options{.input = child_input.get(),
                                         .output = child_output.get(),
                                         .error = errors_.get(),
                                         .orphan_signal = host.slurm_job.empty() ? SIGKILL : 0});
}

std::string RemoteLauncher::get_exit_diagnostics() {
  const std::optional<ExitStatus> status = process_->wait_for(exit_diagnostics_timeout_ms);
  std::array<char, 2048> tail{};
  const off_t from = std::max<off_t>(lseek(errors_.get(), 0, SEEK_END) - (tail.size() - 1), 0);
  const bool has_output = pread(errors_.get(), tail.data(), tail.size() - 1, from) > 0;
  const std::string text = absl::StrReplaceAll(absl::StripAsciiWhitespace(tail.data()), {{"\r", ""}, {"\n", "\n    "}});
  return std::format("{} {}{}{}", host_.slurm_job.empty() ? "ssh" : "srun",
                     status ? status->describe() : "does not respond", has_output ? ":\n    " : "", text);
}

std::string RemoteLauncher::get_error_hint() {
  const std::optional<ExitStatus> status = process_->wait_for(0);
  if (status && status->code != ssh_failure_exit_code) {
    return std::format("Install this Braid there as {}, or set its path with the host's \"braid\" key", host_.braid);
  }
  return std::format("Make this work with no prompt: {}",
                     shell_quote(make_remote_command(host_, {host_.braid, "--version"}, Session::piped)));
}

}  // namespace braid
