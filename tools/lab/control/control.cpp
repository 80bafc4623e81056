#include "tools/lab/control/control.h"

#include <poll.h>
#include <sys/socket.h>

#include <csignal>
#include <cstdlib>
#include <sstream>

#include "tools/lab/events/raised_priority.h"
#include "tools/lab/events/settling.h"

namespace ibconform::lab {

std::string control(std::string_view action, const Words& operands, bool wait) {
  const char* folder = std::getenv(folder_variable);
  if (folder == nullptr) throw UsageError("lab-control works only inside `ibconform lab`");
  std::string request = std::string(action) + '\0';
  for (const std::string& word : operands) {
    if (word.find('\0') != std::string::npos) throw UsageError("the file holds a zero byte");
    request += word + '\0';
  }
  const Descriptor lab = connect_to(folder, control_socket);
  const auto answer = ask(lab.get(), Op::control, wait ? 1 : 0, request);
  if (!answer) throw CouldNotTest("the lab is no longer running");
  const auto status = static_cast<ExitStatus>(answer->value);
  if (status == ExitStatus::bad_usage) throw UsageError(answer->payload);
  if (status != ExitStatus::clean) throw CouldNotTest(answer->payload);
  return answer->payload;
}

Control::Control(Lab& lab)
    : lab_(lab), wiring_(lab, {}), listener_(listen_at(lab.folder().path(), control_socket)) {}

void Control::follow(Sequel::Kind sequel, bool wait) {
  if (sequel == Sequel::election) lab_.publish_master();
  SubnetManager* sm = lab_.master();
  if (sequel == Sequel::none || sm == nullptr) return;
  if (!wait) {
    if (sequel == Sequel::reread) sm->prompt_sweep();
  } else if (sequel == Sequel::election) {
    Settling(lab_).await_election();
    raise_the_masters_priority(lab_);
  } else if (has_cable(lab_.fabric(), sm->setup.port)) {
    // Made after the change, as a sweep that began during it may have missed a part.
    Settling(lab_).await_sweep_of(*sm, std::chrono::milliseconds(sequel == Sequel::trap ? 100 : 0));
  }
}

std::string Control::perform(const Frame& request) {
  if (lab_.is_stock()) throw UsageError("a lab on stock ibsim cannot be changed");
  std::istringstream stream(request.payload);
  std::string name;
  std::getline(stream, name, '\0');
  Words operands;
  for (std::string word; std::getline(stream, word, '\0');) operands.push_back(word);
  const auto change = action_named(name).change;
  if (change == nullptr) return lab_.host_named(operands.at(0));
  const Sequel sequel = change(lab_, wiring_, operands);
  Wiring::Work work;
  wiring_.apply(work);
  follow(sequel.kind, request.value != 0);
  return sequel.reader != nullptr ? sequel.reader->said() : "";
}

void Control::serve() {
  const Descriptor client(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
  const timeval patience{.tv_sec = 10};
  setsockopt(client.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  const auto request = read_frame(client.get());
  if (!request) return;
  const auto answer = [&](ExitStatus status, const std::string& text) {
    write_frame(client.get(), Op::answer, static_cast<int32_t>(status), text);
  };
  try {
    answer(ExitStatus::clean, perform(*request));
  } catch (const UsageError& error) {
    answer(ExitStatus::bad_usage, error.what());
  } catch (const std::exception& error) {
    answer(ExitStatus::could_not_test, error.what());
  }
}

void Control::serve_for(std::chrono::milliseconds most) {
  pollfd control{listener_.get(), POLLIN};
  if (poll(&control, 1, static_cast<int>(most.count())) > 0) serve();
}

int Control::run(const Launch& launch) {
  // How long a command that is told to stop has to undo its writes.
  constexpr auto grace = std::chrono::seconds(15);
  Process process(launch);
  std::optional<Clock::time_point> deadline;
  while (!process.exit_status()) {
    pollfd watched[] = {{signal_descriptor(), POLLIN}, {listener_.get(), POLLIN}};
    poll(watched, std::size(watched), deadline ? 100 : -1);
    if (const auto request = take_stop_request()) {
      if (!request->reached_command) process.signal(request->signal);
      // A program may well carry on after Ctrl-C, and the lab with it.
      if (request->signal != SIGINT && !deadline) deadline = Clock::now() + grace;
    }
    if (deadline && Clock::now() > *deadline) throw Stopped{SIGTERM};
    if (watched[1].revents != 0) serve();
  }
  return *process.exit_status();
}

}  // namespace ibconform::lab
