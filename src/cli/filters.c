#include "cli/filters.h"

const struct flag filter_flags[] = {
    {"all", NULL, "include tombstones", 0},
    {"stamp", "STAMP", "only those stamped measured, claimed, inferred or none", 0},
    {"counts-as", "STAMP", "only those that today count as measured, claimed or inferred", 0},
    {"status", "STATUS", "only those with this status, such as accepted or contested", 0},
    {"class", "CLASS", "only those of this class", 0},
    {"kind", "KIND", "only those of this kind", 0},
    {"role", "ROLE", "only those of this role: fact, rule, record or plan", 0},
    {"holder", "NAME", "only those that this mind holds", 0},
    {"path", "GLOB", "only those in this note or folder, or that match", 0},
    {0},
};

const struct flag as_of_flags[] = {
    {"as-of", "DATE", "what the vault believed at the end of that day", 0}, {0}};

struct filter call_filter(const struct call *call)
{
    return (struct filter){.stamp = call_value(call, "stamp"),
                           .counts_as = call_value(call, "counts-as"),
                           .status = call_value(call, "status"),
                           .class_name = call_value(call, "class"),
                           .kind = call_value(call, "kind"),
                           .role = call_value(call, "role"),
                           .holder = call_value(call, "holder"),
                           .path = call_value(call, "path"),
                           .all = call_has(call, "all")};
}
