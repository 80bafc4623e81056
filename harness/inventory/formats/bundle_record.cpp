#include "harness/inventory/formats/bundle_record.h"

#include "harness/bundle/bundle_file.h"
#include "harness/bundle/replay.h"
#include "harness/fabric/session.h"
#include "harness/inventory/capture/capture.h"

namespace ibconform {

std::optional<Inventory> inventory_of_bundle(TextFile& file) {
  if (!is_bundle(file)) return std::nullopt;
  const std::string path = file.path;
  const auto replay = std::make_shared<Replay>(parse_bundle(std::move(file)));
  replay->skip_run();
  try {
    Session session(replay->open_port({}), options_to_replay(replay), {});
    Inventory inventory = capture_inventory(session.fabric);
    inventory.origin = path;
    return inventory;
  } catch (const CouldNotTest& error) {
    throw CouldNotTest(path + ": " + error.what());
  }
}

}  // namespace ibconform
