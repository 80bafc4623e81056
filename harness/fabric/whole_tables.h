// How to ask for every record of a type without straining the SM.
#pragma once

#include "harness/fabric/fabric.h"

namespace ibconform {

AnyQuery whole_query(const Client& client, const Layout& layout);

// The kernel's timer covers a whole reply, and the SM holds its lock while it builds one, so a
// table that would pass about 8 MB comes in pieces. Throws TableRefused.
Table fetch_whole_table(Fabric& fabric, const Layout& layout);
std::set<Lid> switch_lids(Fabric& fabric);
// A switch at a time. Those that it would be unsafe to ask about go into `unread`, with the reason.
Table fetch_forwarding_tables(Client& client, const std::set<Lid>& switches,
                              std::map<Lid, std::string>& unread);
// One block of every switch's table. Not the first, which is never asked for in this way.
Table fetch_forwarding_block(Client& client, uint16_t number);
Table fetch_paths_from_here(Client& client);

}  // namespace ibconform
