#include <gmock/gmock.h>

#include <format>

#include "tests/support/sandbox.h"

namespace braid::test {
namespace {

using testing::HasSubstr;

// The srun stub runs its command locally, in the directory that --chdir names.
TEST(Slurm, FindsBraidInTheHomeDirectory) {
  Sandbox sandbox;
  std::filesystem::create_directories(sandbox / "home/braid/bin");
  const std::string srun = sandbox.write("srun", R"(#!/bin/sh
for word; do case $word in --chdir=*) cd "${word#--chdir=}"; shift;; --*) shift;; *) break;; esac; done
exec "$@"
)");
  for (const std::string& script :
       {srun, sandbox.write("home/braid/bin/braid", "#!/bin/sh\necho installed in HOME >&2\n")}) {
    std::filesystem::permissions(script, std::filesystem::perms::owner_all);
  }
  for (const char* installed : {"~/braid", "~/braid/bin/braid", "braid"}) {
    const std::string hosts = sandbox.write("hosts.yaml", std::format("[{{name: x, braid: {}}}]", installed));
    const Arguments environment{"HOME=" + (sandbox / "home").string(), "SLURM_JOB_ID=7", "SLURM_JOB_NODELIST=x",
                                "SLURM_JOB_CPUS_PER_NODE=2",
                                std::format("PATH={}:/usr/bin:/bin", sandbox.path().string())};
    const ProcessResult run = sandbox.run(environment + Arguments{std::string(BRAID_BIN_DIR) + "/braid", "run",
                                                                  get_deploy_path(), "input=-", "hosts=" + hosts});
    EXPECT_THAT(run.err, HasSubstr("installed in HOME")) << installed;
  }
}

}  // namespace
}  // namespace braid::test
