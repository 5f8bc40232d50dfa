#pragma once

#include <gtest/gtest.h>

#include <format>
#include <optional>
#include <string>

#include "dbnode/mysql/connection.h"
#include "dbnode/mysql/private_server.h"
#include "tests/support/sandbox.h"

namespace braid::test {

// Returns an unused TCP port on the loopback interface.
uint16_t find_free_port();

// An external (user-managed) server: on a loopback port, with InnoDB, TLS and accounts. The account `braid` may
// do anything in the database `braid`, and `reader` may only select.
class OwnServer {
 public:
  static constexpr const char* password = "open sesame's #1";

  explicit OwnServer(ServerProgram program = ServerProgram::get_installed());

  bool is_mariadb() const { return program_.mariadb; }
  uint16_t get_port() const { return port_; }
  std::string get_address(const std::string& host = "127.0.0.1") const { return std::format("{}:{}", host, port_); }
  // The path of the server's self-signed certificate for 127.0.0.1.
  std::string get_certificate_path() const { return directory_ / "certificate.pem"; }
  Connection connect_as_root() const { return {server_->get_address(), 60}; }
  void stop() { server_.reset(); }
  void shut_down() {
    server_->shut_down();
    stop();
  }
  void start();

 private:
  ServerProgram program_;
  Sandbox directory_;
  uint16_t port_;
  std::unique_ptr<PrivateServer> server_;
};

// A mixin for fixtures whose tests run on the installed server, and on Oracle's if BRAID_ORACLE_MYSQLD names it.
class WithEachServer : public testing::WithParamInterface<std::string> {
 protected:
  // Skips the test if its server is not available. Call it from SetUp.
  void start_server();

  ServerProgram program;
  std::optional<OwnServer> server;
};

#define BRAID_TEST_ON_EACH_SERVER(Fixture)                                    \
  INSTANTIATE_TEST_SUITE_P(, Fixture, testing::Values("Installed", "Oracle"), \
                           [](const auto& test) { return test.param; })

}  // namespace braid::test
