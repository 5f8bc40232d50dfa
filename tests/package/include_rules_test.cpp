#include <gmock/gmock.h>

#include "tests/support/sandbox.h"

namespace braid::test {
namespace {

// Runs the build's check, with the build's rules, on a tree in which `file` has `include` as its third line.
ProcessResult check(const std::string& file, const std::string& include) {
  Sandbox tree;
  for (const std::string path :
       {"proto/catalog.h", "proto/plan/plan.h", "runtime/dataflow/node.h", "runtime/os/directories.h",
        "worker/worker.h", "linearroad/rate/rate.h", "tests/files.h", file.c_str()}) {
    create_directories((tree / path).parent_path());
    tree.write(path, path == file ? "#include <vector>\n// a; b\n#include " + include + "\n" : "");
  }
  return tree.run({"cmake", "-DRULES=" BRAID_BIN_DIR "/../include_rules.cmake", "-P",
                   BRAID_SOURCE_DIR "/cmake/check_includes.cmake"});
}

using Includes = std::vector<std::pair<std::string, std::string>>;

TEST(IncludeRules, AllowsLowerLayers) {
  for (const auto& [file, include] : Includes{{"merger/a.cpp", "\"runtime/dataflow/node.h\""},
                                              {"worker/a.cpp", "\"worker.h\""},
                                              {"linearroad/traffic/a.h", "\"proto/catalog.h\""},
                                              {"linearroad/datagen/a.cpp", "\"runtime/os/directories.h\""},
                                              {"tests/a.cpp", "\"worker/worker.h\""}}) {
    const ProcessResult result = check(file, include);
    EXPECT_EQ(result.status, 0) << result.err;
  }
}

TEST(IncludeRules, ReportsViolationWithFileAndLine) {
  for (const auto& [file, include] : Includes{{"proto/a.h", "\"runtime/os/directories.h\""},
                                              {"runtime/formats/csv/a.cpp", "\"worker/worker.h\""},
                                              {"runtime/os/a.cpp", "\"runtime/dataflow/node.h\""},
                                              {"merger/a.cpp", "<worker/worker.h>"},
                                              {"merger/a.cpp", "\"../worker/worker.h\""},
                                              {"worker/a.cpp", "\"tests/files.h\""},
                                              {"coordinator/a.cpp", "\"linearroad/rate/rate.h\""},
                                              {"linearroad/traffic/a.h", "\"proto/plan/plan.h\""},
                                              {"linearroad/traffic/a.h", "\"linearroad/rate/rate.h\""},
                                              {"linearroad/datagen/a.cpp", "\"runtime/dataflow/node.h\""}}) {
    const ProcessResult result = check(file, include);
    EXPECT_EQ(result.status, 1) << file << " " << include;
    EXPECT_THAT(result.err, testing::StartsWith(file + ":3: "));
  }
}

}  // namespace
}  // namespace braid::test
