// The mutants that follow from the record tables alone.
#include <fmt/core.h>

#include "tools/lab/faults/families.h"

namespace ibconform::faults {
namespace {

// The size in bytes of the numbers that make up a field; 0 if byte order means nothing to it.
size_t word_size(const Field& field) {
  if (&field == &PKeyTableRecord::pkeys || &field == &MulticastForwardingRecord::port_masks) {
    return 2;
  }
  const bool is_bytes = &field == &SlToVlRecord::vls || &field == &ServiceRecord::service_key;
  if (is_bytes || field.width <= 8 || field.width > 128) return 0;
  return std::min<size_t>(field.value_size(), 8);
}

Effect swapping_bytes(const Field& field) {
  return in_each_record([&field](RecordBytes record) {
    Bytes value = field.value_in(record);
    const auto word = static_cast<ptrdiff_t>(word_size(field));
    for (auto start = value.begin(); start != value.end(); start += word) {
      std::reverse(start, start + word);
    }
    field.store(record, value);
  });
}

void add_mask_faults(const Topic& topic) {
  for (const Field* field : topic.layout.fields) {
    if (field->mask == no_mask) continue;
    topic.add_each("ignore", "Queries ignore {}", is_query, {field}, ignoring<Field>);
    topic.add_each("zero-wildcard", "A masked {} of zero matches anything",
                   both(is_query, names_zero(*field)), {field}, ignoring<Field>);
  }
}

void add_value_faults(const Topic& topic, const Test& applies) {
  FieldList fields = topic.layout.fields;
  topic.add_each("wrong", "{} is wrong", applies, fields, showing_wrong);
  std::erase_if(fields, [](const Field* field) { return word_size(*field) == 0; });
  topic.add_each("swapped", "{} is in little-endian byte order", applies, fields, swapping_bytes);
}

void drop_last(Exchange& x) {
  const std::vector<RecordBytes> records = x.reply->records();
  x.reply->remove_if([&](RecordBytes record) { return record.data() == records.back().data(); });
}

void drop_first_of_several(Exchange& x) {
  const std::vector<RecordBytes> records = x.reply->records();
  if (records.size() < 2) return;
  x.reply->remove_if([&](RecordBytes record) { return record.data() == records.front().data(); });
}

void repeat_first(Exchange& x) {
  const std::vector<RecordBytes> records = x.reply->records();
  if (!records.empty()) x.reply->add(records.front());
}

void widen_stride(Exchange& x) {
  const std::vector<RecordBytes> records = x.reply->records();
  if (records.empty()) return;
  Bytes wider;
  for (const RecordBytes record : records) {
    wider.insert(wider.end(), record.begin(), record.end());
    wider.resize(wider.size() + 8);
  }
  x.reply->header.set(SaHeader::attribute_offset, static_cast<uint16_t>(records[0].size() / 8 + 1));
  x.reply->payload = std::move(wider);
}

void refuse_empty_table(Exchange& x) {
  if (x.reply->ok() && x.reply->payload.empty()) x.reply = x.asked.answer(Status::no_records);
}

void add_table_faults(const Topic& topic) {
  topic.add("drop-last", "Tables lack their last record", wants_table, after(drop_last));
  topic.add("drop-first", "Tables of several records lack the first", wants_table,
            after(drop_first_of_several));
  topic.add("repeat", "Tables hold their first record twice", wants_table, after(repeat_first));
  topic.add("offset", "AttributeOffset is one too large, and records are padded to suit",
            wants_table, after(widen_stride));
  topic.add("status.empty-table", "An empty table is refused with NO_RECORDS", wants_table,
            after(refuse_empty_table));
}

void answer_with_first_record(Exchange& x) {
  const std::vector<RecordBytes> records = x.reply->records();
  Message reply =
      x.asked.answer(x.reply->ok() && records.empty() ? Status::no_records : x.reply->status());
  if (!records.empty()) std::ranges::copy(records.front(), reply.payload.begin());
  x.reply = reply;
}

void add_get_faults(const Topic& topic) {
  topic.add("status.none-ok", "A Get that matches nothing succeeds", is_get,
            replacing(Status::no_records, Status::ok));
  topic.add("status.none-invalid", "A Get that matches nothing is REQ_INVALID", is_get,
            replacing(Status::no_records, Status::invalid));
  topic.add("status.get-unsupported", "Get is not supported", is_get,
            answering(Status::unsupported));
  topic.add("status.table-unsupported", "GetTable is not supported", wants_table,
            answering(Status::unsupported));
  if (&topic.layout == &PathRecord::layout) return;  // There, Get does pick one of many.
  topic.add("status.many-first", "A Get that matches several records returns the first", is_get,
            {[](Exchange& x) { x.request.header.set(SaHeader::method, Method::get_table); },
             answer_with_first_record});
  topic.add("status.many-none", "A Get that matches several records is NO_RECORDS", is_get,
            replacing(Status::too_many, Status::no_records));
}

// Every field that is not zero takes part in the search, whatever the mask says.
void name_all_given(const Layout& layout, Exchange& x) {
  for (const Field* field : layout.fields) {
    if (!field->zero_in(x.asked.payload)) x.request.name(*field);
  }
}

void add_query_faults(const Topic& topic) {
  topic.add("untrusted-sees-less", "The untrusted get tables without their last record",
            both(wants_table, is_untrusted), after(drop_last));
  topic.add(
      "status.get-multi-ok", "GetMulti claims to succeed",
      [](const Exchange& x) { return x.asked.method() == Method::get_multi; },
      answering(Status::ok));
  if (&topic.layout == &SlToVlRecord::layout) return;  // A stray port number can crash OpenSM.
  topic.add("unmasked-counts", "Fields that are not masked narrow a query", is_query,
            before([&layout = topic.layout](Exchange& x) { name_all_given(layout, x); }));
}

void add_read_only_faults(const Topic& topic) {
  topic.add("status.write-ok", "Set and Delete claim to succeed", is_write, answering(Status::ok));
  topic.add("status.write-invalid", "Set and Delete are REQ_INVALID, not unsupported", is_write,
            answering(Status::invalid));
}

std::string short_name(Status status) {
  switch (status) {
    case Status::no_resources: return "no-resources";
    case Status::no_records: return "no-records";
    case Status::invalid_gid: return "invalid-gid";
    case Status::insufficient_components: return "insufficient";
    case Status::denied: return "denied";
    default: return "invalid";
  }
}

void add_header_faults(Faults& faults) {
  const auto add = [&faults](const std::string& name, const std::string& summary, Test applies,
                             Change change) {
    faults.push_back({"reply." + name, summary, std::move(applies), after(std::move(change))});
  };
  // The replies that a client needs in order to start at all are left alone.
  const Test is_about_a_port = both(is_about(PortInfoRecord::layout), names(PortInfoRecord::lid));
  const Test is_port_table = both(is_about_a_port, wants_table);
  add("sm-key", "Replies carry the request's SM_Key", always,
      [](Exchange& x) { x.reply->header.set(SaHeader::sm_key, x.asked.header[SaHeader::sm_key]); });
  add("sm-key-in-refusals", "Refusals carry the request's SM_Key", always, [](Exchange& x) {
    if (!x.reply->ok()) x.reply->header.set(SaHeader::sm_key, x.asked.header[SaHeader::sm_key]);
  });
  add("method", "A Get for a port is answered with DeleteResp", both(is_about_a_port, is_get),
      [](Exchange& x) { x.reply->header.set(SaHeader::method, Method::remove_response); });
  add("set-method", "A Set is answered with method 0x82", is_set,
      [](Exchange& x) { x.reply->header.set(SaHeader::method, Method{0x82}); });
  add("attribute", "Replies about a port carry attribute 0", is_about_a_port,
      [](Exchange& x) { x.reply->header.set(SaHeader::attribute, 0); });
  add("multipath-attribute", "GetMulti is answered with the request's attribute",
      is_about(MultiPathRecord::layout), [](Exchange& x) {
        x.reply->header.set(SaHeader::attribute, MultiPathRecord::layout.attribute);
      });
  add("offset-zero", "Tables of one LID's ports have AttributeOffset 0", is_port_table,
      [](Exchange& x) { x.reply->header.set(SaHeader::attribute_offset, 0); });
  add("offset-in-bytes", "Tables of one LID's ports give AttributeOffset in bytes", is_port_table,
      [](Exchange& x) {
        const auto bytes = static_cast<uint16_t>(x.reply->header[SaHeader::attribute_offset] * 8);
        x.reply->header.set(SaHeader::attribute_offset, bytes);
      });
  add("length", "Tables of one LID's ports end in half a record", is_port_table, [](Exchange& x) {
    if (!x.reply->payload.empty()) x.reply->payload.resize(x.reply->payload.size() + 4);
  });
  add("empty-offset", "An empty table has an AttributeOffset", wants_table, [](Exchange& x) {
    if (x.reply->payload.empty()) x.reply->header.set(SaHeader::attribute_offset, 14);
  });
  add("inform-offset", "The reply to a subscription has AttributeOffset 0",
      is_about(InformInfo::layout),
      [](Exchange& x) { x.reply->header.set(SaHeader::attribute_offset, 0); });
  faults.push_back({"reply.reserved-mask-refused", "A mask with reserved bits is refused",
                    [](const Exchange& x) { return x.asked.mask() >> 60 != 0; },
                    answering(Status::invalid)});
  add("mask", "Replies do not repeat the component mask", is_query,
      [](Exchange& x) { x.reply->header.set(SaHeader::component_mask, 0); });
  faults.push_back({"reply.wrong-key-accepted", "Any SM_Key but zero is trusted",
                    std::not_fn(is_untrusted), trusting()});
}

}  // namespace

void add_changed_refusals(const Topic& topic, const std::string& suffix, const Test& applies,
                          const std::vector<Status>& statuses) {
  for (const Status from : statuses) {
    const Status to = from == Status::invalid ? Status::no_resources : Status::invalid;
    topic.add(suffix + '.' + short_name(from),
              fmt::format("{} is sent in place of {}", to_text(to), to_text(from)), applies,
              replacing(from, to));
  }
}

Effect leaking(RecordChange make_foreign) {
  return after([make_foreign = std::move(make_foreign)](Exchange& x) {
    const std::vector<RecordBytes> records = x.reply->records();
    if (records.empty()) return;
    Bytes copy(records.front().begin(), records.front().end());
    make_foreign(copy);
    x.reply->add(copy);
  });
}

void add_generated_faults(Faults& faults) {
  const std::vector<Topic> read_only = {
      {"node", NodeRecord::layout, faults},
      {"port", PortInfoRecord::layout, faults},
      {"link", LinkRecord::layout, faults},
      {"switch", SwitchInfoRecord::layout, faults},
      {"sminfo", SmInfoRecord::layout, faults},
      {"pkey", PKeyTableRecord::layout, faults},
      {"lft", LinearForwardingRecord::layout, faults},
      {"mft", MulticastForwardingRecord::layout, faults},
      {"sl2vl", SlToVlRecord::layout, faults},
      {"vlarb", VlArbitrationRecord::layout, faults},
      {"path", PathRecord::layout, faults},
      {"inform", InformInfoRecord::layout, faults},
  };
  const std::vector<Topic> writable = {
      {"guidinfo", GuidInfoRecord::layout, faults},
      {"mcast", McMemberRecord::layout, faults},
      {"service", ServiceRecord::layout, faults},
  };
  for (const std::vector<Topic>* topics : {&read_only, &writable}) {
    for (const Topic& topic : *topics) {
      add_mask_faults(topic);
      add_value_faults(topic, is_query);
      add_table_faults(topic);
      add_get_faults(topic);
      add_query_faults(topic);
      if (topics == &read_only) add_read_only_faults(topic);
    }
  }

  const Topic multipath{"multipath", MultiPathRecord::layout, faults};
  add_mask_faults(multipath);
  multipath.add_each("wrong", "{} is wrong", is_query, PathRecord::layout.fields, showing_wrong);
  add_table_faults(multipath);

  add_value_faults({"classport", ClassPortInfo::layout, faults}, is_query);
  // Nothing else in the SA contradicts these three, so they are listed once, as changed settings.
  std::erase_if(faults, [](const Fault& fault) {
    return fault.name.starts_with("classport.wrong.CapabilityMask") ||
           fault.name == "classport.wrong.RespTimeValue";
  });
  add_value_faults({"report", Notice::layout, faults}, always);
  add_header_faults(faults);
}

}  // namespace ibconform::faults
