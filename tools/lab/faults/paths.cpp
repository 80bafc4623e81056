// Mutants of how paths are found.
#include "tools/lab/faults/families.h"

namespace ibconform::faults {
namespace {

using Path = PathRecord;
using Multi = MultiPathRecord;

bool is_multicast(const Exchange& x) {
  return x.asked.names(Path::dgid) && x.asked[Path::dgid].multicast();
}

bool is_loopback(ByteView path) { return Path::sgid.read(path) == Path::dgid.read(path); }

// What PathRecord and MultiPathRecord have in common.
template <class R>
void add_common_faults(const Topic& topic) {
  topic.add("any-partition", "Paths between ports that the requester cannot see are shown",
            is_query, asking_as_the_sm());
  topic.add("one-path-more", "NumbPath allows one path too many", names(R::numb_path),
            before([](Exchange& x) { x.request.set(R::numb_path, x.asked[R::numb_path] + 1); }));
  topic.add("one-path-only", "No query gets more than one path for a pair", is_query,
            before([](Exchange& x) {
              if (x.asked.names(R::numb_path) && x.asked[R::numb_path] == 0) return;
              x.request.name(R::numb_path, 1);
            }));
  topic.add("undefined-mtu", "An undefined MTU code is ignored", is_query, before([](Exchange& x) {
              if (mtu_bytes(x.asked[R::mtu]) == 0) x.request.unname(R::mtu);
            }));
  topic.add("undefined-rate", "An undefined rate code is ignored", is_query,
            before([](Exchange& x) {
              if (!x.asked[R::rate].defined()) x.request.unname(R::rate);
            }));
  topic.add("width-as-rate", "A path's rate is the code of its source's link width", is_query,
            in_each_record([](const Exchange& x, RecordBytes path) {
              const Width width = x.memory.width_of_port(Path::slid.read(path));
              Path::rate.write(path, {static_cast<uint8_t>(width)});
            }));
  topic.add("rate-of-source", "A path's rate is its source's, whatever lies on the way", is_query,
            in_each_record([](const Exchange& x, RecordBytes path) {
              Path::rate.write(path, x.memory.rate_of_port(Path::slid.read(path)));
            }));
  topic.add("mtu-too-large", "Every path has an MTU of 4096", is_query,
            showing(Path::mtu, Mtu::bytes_4096));
  topic.add("mtu-zero", "Every path has the MTU code 0", is_query, showing(Path::mtu, Mtu{}));
  topic.add("default-pkey", "Every path has the default P_Key", is_query,
            showing(Path::pkey, default_pkey));
  add_changed_refusals(topic, "status", is_query,
                       {Status::invalid, Status::insufficient_components});
}

void add_endpoint_faults(const Topic& path) {
  const Effect finding_nothing = without_records([](RecordBytes) { return true; });
  path.add("slid-with-dgid", "A query by SLID and DGID finds nothing",
           both(names(Path::slid), names(Path::dgid)), finding_nothing);
  path.add("sgid-with-dlid", "A query by SGID and DLID finds nothing",
           both(names(Path::sgid), names(Path::dlid)), finding_nothing);
  path.add("no-source", "A query with only a destination finds nothing",
           both(omits(Path::sgid), omits(Path::slid)), finding_nothing);
  path.add("source-conflict", "SGID and SLID may name different ports", names(Path::sgid),
           ignoring(Path::slid));
  path.add("destination-conflict", "DGID and DLID may name different ports", names(Path::dgid),
           ignoring(Path::dlid));
  path.add("link-local-prefix", "GIDs with the link-local prefix find nothing",
           both(names(Path::dgid),
                [](const Exchange& x) { return x.asked[Path::dgid].prefix == link_local_prefix; }),
           finding_nothing);
  path.add("foreign-prefix", "The prefix of a unicast GID is ignored", is_query,
           before([](Exchange& x) {
             if (is_multicast(x)) return;
             x.request.set(Path::sgid, {link_local_prefix, x.asked[Path::sgid].guid});
             x.request.set(Path::dgid, {link_local_prefix, x.asked[Path::dgid].guid});
           }));
  path.add("base-lid-only", "Paths to the other LIDs of an LMC range are missing", is_query,
           without_records([](const Exchange& x, RecordBytes record) {
             return !x.memory.nodes.empty() && !x.memory.nodes.contains(Path::dlid.read(record));
           }));
  path.add("no-switches", "There are no paths to switches", is_query,
           without_records([](const Exchange& x, RecordBytes record) {
             return x.memory.is_switch(Path::dlid.read(record));
           }));
  path.add("no-loopback", "There is no path from a port to itself", is_query,
           without_records(is_loopback));
  path.add("multicast-missing", "There are no paths to groups", is_multicast, finding_nothing);
  path.add("multicast-dlid", "The path to a group has the wrong MLID", is_multicast,
           showing_wrong(Path::dlid));
  path.add("multicast-any-source", "The source of a path to a group need not be a member",
           is_multicast, ignoring(Path::sgid, Path::slid));
}

// OpenSM logs a P_Key that it refuses, and the client is given the answer that it had before.
Effect logging_repeated_queries() {
  const auto answers = std::make_shared<std::map<std::pair<uint64_t, Bytes>, Bytes>>();
  return {[answers](Exchange& x) {
            if (!answers->contains({x.asked.mask(), x.asked.payload})) return;
            x.request.name(Path::pkey, foreign_pkey);
          },
          [answers](Exchange& x) {
            const std::pair query{x.asked.mask(), x.asked.payload};
            if (x.reply->ok()) answers->emplace(query, x.reply->payload);
            if (!answers->contains(query)) return;
            x.reply = x.asked.answer(Status::ok);
            x.reply->payload = answers->at(query);
          }};
}

void add_single_path_faults(const Topic& path) {
  path.add("loopback-lifetime", "A path from a port to itself has a lifetime", is_query,
           in_each_record([](RecordBytes record) {
             if (is_loopback(record)) Path::lifetime.write(record, 18);
           }));
  path.add("not-reversible", "The way back has a smaller MTU than a reversible path", is_query,
           in_each_record([](RecordBytes record) {
             if (Path::slid.read(record) > Path::dlid.read(record)) {
               Path::mtu.write(record, Mtu::bytes_256);
             }
           }));
  path.add("reversible-0-filters", "Reversible=0 finds no reversible path",
           names_zero(Path::reversible),
           without_records([](RecordBytes record) { return Path::reversible.read(record); }));
  path.add("half-service-id", "One of the two ServiceID bits is enough", names(Path::service_id),
           assuming(Path::service_id));
  path.add("service-id-refused", "A query with a ServiceID is refused", names(Path::service_id),
           answering(Status::invalid));
  path.add("logs-errors", "A Get of a path that was asked for before puts an error in the log",
           is_get, logging_repeated_queries());
  path.add("get-one-end", "A Get that names one end is TOO_MANY_RECORDS",
           both(is_get, both(omits(Path::slid), omits(Path::dlid))), after([](Exchange& x) {
             if (x.asked.names(Path::sgid) != x.asked.names(Path::dgid) && !is_multicast(x))
               x.reply = x.asked.answer(Status::too_many);
           }));
  path.add("multicast-by-mlid", "An MLID alone finds the path to its group",
           both(names(Path::dlid), omits(Path::dgid)), before([](Exchange& x) {
             for (const auto& [mgid, group] : x.memory.groups) {
               if (group.record[McMemberRecord::mlid] != x.asked[Path::dlid]) continue;
               x.request.name(Path::dgid, mgid);
             }
           }));
  path.add(
      "new-rate-codes", "A path that is lowered to below 56 Gb/s gets 50, whatever its ends know",
      [](const Exchange& x) {
        return x.asked.names(Path::rate) && x.asked[Path::rate_selector] == Selector::less &&
               x.asked[Path::rate].code == 12;
      },
      in_each_record([](RecordBytes record) {
        if (Path::rate.read(record).code == 7) Path::rate.write(record, Rate{20});
      }));
  path.add("get-too-many", "A Get that several paths satisfy is TOO_MANY_RECORDS",
           both(is_get, both(omits(Path::numb_path), omits(Path::dlid))),
           replacing(Status::ok, Status::too_many));
}

void add_multipath_faults(const Topic& multipath) {
  multipath.add("refused", "MultiPathRecord is advertised and not supported", is_query,
                answering(Status::unsupported));
  multipath.add("refusal-ok", "A query that is refused gets an empty table", is_query, accepting());
  multipath.add_each("optional", "{} may be left out", is_query,
                     {&Multi::sgid_count, &Multi::dgid_count}, assuming);
  multipath.add(
      "first-destination", "Only the first destination is read", is_query, before([](Exchange& x) {
        x.request.set(Multi::dgid_count, std::min<uint8_t>(x.asked[Multi::dgid_count], 1));
      }));
  multipath.add("unmasked-rate", "A rate selector alone is obeyed, with whatever rate stands there",
                names(Multi::rate_selector), assuming(Multi::rate));
  multipath.add("port-guids", "A path has the port's own GUID in place of an alias", is_query,
                in_each_record([](const Exchange& x, RecordBytes path) {
                  const auto port = x.memory.guids.find(Path::dlid.read(path));
                  if (port == x.memory.guids.end()) return;
                  Path::dgid.write(path, {Path::dgid.read(path).prefix, port->second});
                }));
  add_changed_refusals(multipath, "status", is_query, {Status::invalid_gid});
}

}  // namespace

void add_path_faults(Faults& faults) {
  const Topic path{"path", Path::layout, faults};
  const Topic multipath{"multipath", Multi::layout, faults};
  add_common_faults<Path>(path);
  add_common_faults<Multi>(multipath);
  add_endpoint_faults(path);
  add_single_path_faults(path);
  add_multipath_faults(multipath);
}

}  // namespace ibconform::faults
