// The multicast trees that the switches hold, and the IPoIB broadcast groups among them.
#pragma once

#include "harness/fabric/fabric.h"

namespace ibconform {

struct Trees {
  bool block_exists = false;
  std::map<Lid, std::vector<PortId>> exits;  // By MLID.
};

uint16_t block_of_tree(Lid mlid);

// For one block of the table of every switch, and what the answer to that holds.
Request request_for_trees(uint16_t block);
Trees trees_in(const Table& answer, uint16_t number);
// Nothing if the SA refuses to give the block.
std::optional<Trees> trees_in_block(Client& client, uint16_t number);

}  // namespace ibconform
