#include <fmt/core.h>

#include <cstdio>

#include "harness/base/interrupt.h"
#include "harness/datapath/ping_exchange.h"
#include "harness/results/catalogue.h"
#include "harness/runner/run.h"
#include "tools/ibconform/cli/report_flags.h"

namespace ibconform {
namespace {

using std::chrono::steady_clock;

constexpr unsigned default_count = 100;
constexpr unsigned max_count = 1'000'000;
constexpr unsigned default_server_wait = 300;

const DeclaredCheck connect_check({.id = "ping.connect",
                                   .scope = Scope::traffic,
                                   .statement = "A reliable connection is made"});

double seconds_since(steady_clock::time_point start) {
  return std::chrono::duration<double>(steady_clock::now() - start).count();
}

struct Ping {
  bool server = false;
  PingEndpoint endpoint;
  std::optional<unsigned> count;
  unsigned size = default_ping_size;
  unsigned timeout_ms = 5000;
  std::optional<unsigned> wait_seconds;
  ReportFlags reports;

  void declare(Flags& flags) {
    flags.add("address", endpoint.address, "The server's name or address on its RDMA interface")
        .value_name("HOST");
    const auto serving = flags.add("-s,--server", server, "Serve one client, then report");
    flags.add("-p,--port", endpoint.port, "The RDMA service port (default 7174)").between(1, 65535);
    flags.add("-n,--count", count, "How many pings to send (default 100), or the most to serve")
        .between(1, max_count);
    flags.add("-S,--size", size, "Bytes in each ping (default 64); give an rping server the same")
        .between(1, max_ping_size)
        .excludes(serving);
    flags.add("-I,--source", endpoint.source, "Send from the port that has this address")
        .value_name("HOST")
        .excludes(serving);
    flags.add("-t,--timeout", timeout_ms, "Milliseconds to wait at each step (default 5000)")
        .between(1, 600'000)
        .value_name("MS");
    flags.add("--wait", wait_seconds, "Wait for the other end to start (server 300, client 0)")
        .between(0, 86'400)
        .value_name("SECONDS");
    reports.declare(flags);
  }

  PingLink open() const {
    if (!server) return PingLink::connect(endpoint);
    return PingLink::accept(endpoint, [](const std::string& place) {
      fmt::print("Listening on {}\n", place);
      std::fflush(stdout);
    });
  }

  Results measure() const {
    const auto start = steady_clock::now();
    Results results{.facts = facts_of_this_host(), .cases = {{connect_check}}};
    try {
      PingLink link = open();
      results.cases[0].verdict = Verdict::pass;
      results.cases[0].seconds = seconds_since(start);
      results.facts.port = link.port_name();
      if (const auto guid = link.port_guid()) results.facts.port_guid = to_text(*guid);
      fmt::print("Connected to {} through {}\n", link.peer(), link.port_name());
      std::fflush(stdout);
      if (server) {
        ping_as_server(link, count.value_or(max_count), results);
      } else {
        ping_as_client(link, count.value_or(default_count), size, results);
      }
    } catch (const CouldNotTest& problem) {
      results.cases[0].reason = problem.what();
      if (interrupted()) results.incomplete = problem.what();
    }
    results.facts.seconds = seconds_since(start);
    return results;
  }

  ExitStatus operator()() {
    if (!server && endpoint.address.empty()) {
      throw UsageError("name the server to ping, or give --server to be one");
    }
    endpoint.timeout = std::chrono::milliseconds(timeout_ms);
    endpoint.wait = std::chrono::seconds(wait_seconds.value_or(server ? default_server_wait : 0));
    catch_interrupts();
    return reports.publish({.command = "ping", .results = measure()});
  }
};

const CommandRegistration ping_command(
    {"ping", "Move and verify data by RDMA READ and WRITE. The other end may be rping",
     "  ibconform ping --server                        # on node1; or: rping -s\n"
     "  ibconform ping node1-ib0 --junit ping.xml      # on node2",
     action_of<Ping>, Job::strain});

}  // namespace
}  // namespace ibconform
