#include "runtime/plugins/plugin_loader.h"

#include <gmock/gmock.h>

#include <format>

#include "tests/support/errors.h"
#include "tests/support/sandbox.h"

namespace braid::test {
namespace {

using testing::HasSubstr;

const std::string faulty = BRAID_BIN_DIR "/../tests/faulty.so";
const std::string outdated = BRAID_BIN_DIR "/../tests/outdated.so";

const std::map<std::string, std::string> expected_messages{
    {"error", " failed: injected fault"},
    {"standard", " threw std::out_of_range: injected fault"},
    {"nonstandard", " threw (anonymous namespace)::NonStandardException, which is not a"}};

class PluginRuns : public testing::Test {
 protected:
  ProcessResult run(const std::string& plugins, const Arguments& environment = {},
                    const std::string& input = "ticks.csv") {
    sandbox.write("ticks.csv", "1\n2\n");
    sandbox.write("ticks.yaml", std::format(R"(plugins: [{}]
stages:
  ticks:  {{read: "{}", schema: faulty.ticks}}
  parts:  {{split: ticks, route: faulty.route, broadcast: faulty.broadcast}}
  mapped: {{map: parts, nodes: 2, function: faulty.map}}
  out:    {{merge: mapped, write: out.csv}}
)",
                                            plugins, input));
    return sandbox.run(environment + Arguments{"braid", "run", "ticks.yaml", "--out", "out", "--overwrite"});
  }

  void expect_rejection(const std::string& plugins, const std::string& expected_error) {
    const ProcessResult result = run(plugins);
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, testing::AllOf(testing::StartsWith("ticks.yaml:1:"), HasSubstr(expected_error)));
  }

  Sandbox sandbox;
};

TEST_F(PluginRuns, RejectsPluginOfAnotherVersion) {
  ASSERT_EQ(run("linearroad, " + faulty).status, 0);
  const std::string expected_error = "outdated.so was built for Braid 0.0.9 (interface 0123abcd), and this is ";
  expect_rejection(outdated, expected_error);
  expect_rejection("linearroad, " + outdated, expected_error);
}

TEST_F(PluginRuns, RejectsInvalidPluginFiles) {
  expect_rejection("absent.so", (sandbox / "absent.so: cannot open").string());
  expect_rejection("ticks.yaml", "ticks.yaml: invalid ELF header");
  expect_rejection(faulty + ", " + faulty, "\"faulty.route\" is defined twice");

  sandbox.write("bare.cpp", "extern \"C\" void braid_plugin() {}");
  ASSERT_EQ(sandbox.run({"c++", "-shared", "-fPIC", "bare.cpp", "-o", "bare.so"}).status, 0);
  expect_rejection("bare.so", "bare.so states no version of Braid");
}

TEST_F(PluginRuns, ReportsAnyExceptionWithPluginName) {
  const std::map<std::string, std::string> expected_contexts{{"static", "loading"},
                                                             {"register", "braid_plugin of"},
                                                             {"check", "faulty.ticks of"},
                                                             {"generate", "faulty.ticks of"},
                                                             {"next", "faulty.ticks of"},
                                                             {"route", "faulty.route of"},
                                                             {"broadcast", "faulty.broadcast of"},
                                                             {"make", "faulty.map of"},
                                                             {"rows", "faulty.map of"},
                                                             {"advance", "faulty.map of"},
                                                             {"finish", "faulty.map of"}};
  for (const auto& [fault_site, expected_context] : expected_contexts) {
    for (const auto& [kind, expected_message] : expected_messages) {
      const bool generates = fault_site == "generate" || fault_site == "next";
      const ProcessResult failed =
          run(faulty, {"FAULT_SITE=" + fault_site, "FAULT_KIND=" + kind}, generates ? "generate:all" : "ticks.csv");
      EXPECT_EQ(failed.status, 1) << fault_site;
      EXPECT_THAT(failed.err, HasSubstr(std::format("{} the plug-in {}{}", expected_context, faulty, expected_message)))
          << fault_site;
    }
  }
}

struct ServerUnavailable : Error {
  ServerUnavailable() : Error("the server is unavailable") {}
};

class UnavailableServer : public Sql, public TableWriter {
  void execute(const std::string& /*statement*/, std::span<const SqlValue> /*parameters*/) override {}
  void select(const std::string& /*statement*/, const RowVisitor& /*visit*/) override {}
  void add(std::initializer_list<SqlValue> /*row*/) override { throw ServerUnavailable(); }
};

TEST(PluginGuard, ReportsFunctionNameForZipDatabaseAndSnapshotErrors) {
  const Catalog catalog = load_plugins({faulty});
  Multiarray rows(*catalog.schemas.at("faulty.ticks"));
  const Layout& layout = catalog.queries.at("faulty.query").layouts.front();
  UnavailableServer server;
  Counters counters;
  const std::unique_ptr<Mapper> mapper = catalog.maps.at("faulty.map").make(counters);
  std::string bytes;
  StateWriter writer(bytes);
  StateReader reader(bytes);

  const auto expect_function_in_error = [](const char* fault_site, const char* function,
                                           const std::function<void()>& call) {
    setenv("FAULT_SITE", fault_site, 1);
    EXPECT_EQ(get_error_message(call), std::format("{} of the plug-in {} failed: injected fault", function, faulty))
        << fault_site;
    unsetenv("FAULT_SITE");
  };
  expect_function_in_error("combine", "faulty.combine",
                           [&] { catalog.combines.at("faulty.combine").combine(rows, rows); });
  expect_function_in_error("load", "faulty.query", [&] { layout.load({}, server); });
  expect_function_in_error("look_up", "faulty.query", [&] { layout.look_up(server, "", rows); });
  expect_function_in_error("save", "faulty.map", [&] { mapper->save(writer); });
  expect_function_in_error("restore", "faulty.map", [&] { mapper->restore(reader); });
  expect_function_in_error("save_piece", "faulty.map", [&] { mapper->save_piece(0, writer); });
  expect_function_in_error("restore_piece", "faulty.map", [&] { mapper->restore_piece(0, reader); });

  // Braid's own exceptions keep their type, which determines whether they are retried.
  EXPECT_THROW(layout.load({}, server), ServerUnavailable);
}

}  // namespace
}  // namespace braid::test
