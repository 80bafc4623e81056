// The lab's connections to ibsim: one for each port that sends SMPs, within ibsim's ten.
#pragma once

#include <deque>
#include <map>

#include "tools/lab/model/names.h"
#include "tools/lab/process/packet.h"
#include "tools/lab/process/protocol.h"

namespace ibconform::lab {

class IbsimClients {
 public:
  IbsimClients(const Inventory& fabric, std::string socket_name);

  // False if ibsim has no room for another port.
  bool send(PortAddress from, const RecordedNode& to, Packet packet);
  bool awaits_replies(PortAddress port) const;
  // Has ibsim send the port the fabric's traps.
  void mark_as_sm(PortAddress port, bool is_sm);

  std::vector<std::pair<int, PortAddress>> descriptors() const;
  // A reply, a trap, or a request that found no way and has a status in its envelope.
  std::optional<Packet> receive(PortAddress port);

 private:
  // The layout of ibsim's datagrams. LIDs are 16 bits wide in it, whatever their fields' size.
  struct Datagram {
    uint32_t destination_lid, source_lid, destination_qp, source_qp, status;
    uint64_t length;
    char mad[mad_size];
  };
  struct Client {
    Descriptor socket;
    uint32_t slot = 0;
    bool is_sm = false;
    unsigned in_flight = 0;
    std::deque<Datagram> waiting;
  };

  Client* client_at(PortAddress port);
  bool make_room();
  bool control(uint32_t type, uint32_t slot, void* data, size_t size);
  static void send_waiting(Client& client);

  const Inventory& fabric_;
  std::string socket_name_;
  Descriptor control_;
  uint32_t connections_made_ = 0;
  std::map<PortAddress, Client> clients_;
};

}  // namespace ibconform::lab
