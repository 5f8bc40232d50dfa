#include "tests/system/own_server.h"

#include <netinet/in.h>
#include <unistd.h>

#include <format>

namespace braid::test {

uint16_t find_free_port() {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* any_address = reinterpret_cast<sockaddr*>(&address);
  const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (bind(probe, any_address, size) != 0 || getsockname(probe, any_address, &size) != 0) {
    throw Error("cannot find a free port: {}", errno_text());
  }
  close(probe);
  return ntohs(address.sin_port);
}

OwnServer::OwnServer(ServerProgram program) : program_(std::move(program)), port_(find_free_port()) {
  const ProcessResult result =
      directory_.run({"openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", "key.pem", "-out",
                      get_certificate_path(), "-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"});
  if (result.status != 0) throw Error("openssl: {}", result.err);
  std::filesystem::create_directory(directory_ / "data");
  start();
  Connection root = connect_as_root();
  for (const auto& [user, privileges] : {std::pair("braid", "ALL"), {"reader", "SELECT"}}) {
    root.execute(std::format("CREATE USER {} IDENTIFIED BY \"{}\"", user, password));
    root.execute(std::format("GRANT {} ON braid.* TO {}", privileges, user));
  }
}

void OwnServer::start() {
  Arguments flags{"--skip-networking=OFF",
                  "--skip-grant-tables=OFF",
                  "--bind-address=127.0.0.1",
                  std::format("--port={}", port_),
                  "--skip-name-resolve",
                  "--default-storage-engine=InnoDB",
                  "--ssl-cert=" + get_certificate_path(),
                  "--ssl-key=" + (directory_ / "key.pem").string()};
  if (program_.mariadb) flags = flags + Arguments{"--innodb=ON", "--innodb-log-file-size=8M"};
  server_ = std::make_unique<PrivateServer>(PrivateServer::Options{.data = directory_ / "data",
                                                                   .temporary = directory_.path(),
                                                                   .system_tables = true,
                                                                   .flags = flags,
                                                                   .program = program_});
}

void WithEachServer::start_server() {
  const char* oracle = std::getenv("BRAID_ORACLE_MYSQLD");
  if (GetParam() == "Oracle" && oracle == nullptr) GTEST_SKIP() << "BRAID_ORACLE_MYSQLD does not name Oracle's mysqld";
  program = GetParam() == "Oracle" ? ServerProgram::identify(oracle) : ServerProgram::get_installed();
  server.emplace(program);
}

}  // namespace braid::test
