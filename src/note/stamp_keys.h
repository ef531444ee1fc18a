/* The keys of a stamp, which doxa-vault(5) describes. stamp.c gives each its shape and its order.
 * Ledger entries and JSON output have fields of the same names, but are other formats. */
#pragma once

/* Which memory it is. */
#define STAMP_ID "id"           /* `doxa_id` in frontmatter */
#define STAMP_TEXT_HASH "words" /* of the claim's text when it was stamped */

/* How it is known. */
#define STAMP_VERIFIED "verified"
#define STAMP_VERIFIED_DATE "verified_date"
#define STAMP_EVIDENCE "evidence"
#define STAMP_CHECK "check"
#define STAMP_SOURCE "source"

/* What sort of claim it is, and where and when it holds. */
#define STAMP_CLASS "class"
#define STAMP_KIND "kind"
#define STAMP_ROLE "role"
#define STAMP_LOAD_BEARING "load_bearing"
#define STAMP_CATEGORY "category"
#define STAMP_ENTITIES "entities"
#define STAMP_SCOPE "scope"
#define STAMP_VALID_FROM "valid_from"
#define STAMP_VALID_UNTIL "valid_until"

/* The parts of a structured claim. */
#define STAMP_SUBJECT "subject"
#define STAMP_PREDICATE "predicate"
#define STAMP_OBJECT "object"

/* Who holds it: see doxa-mind(1). */
#define STAMP_HOLDER "holder"
#define STAMP_CHAIN "chain"
#define STAMP_ENTRENCHMENT "entrenchment"
#define STAMP_GROUND "ground"

/* Marks that the daily job leaves for people. doxa works out both afresh, and never trusts them. */
#define STAMP_STALE_SINCE "stale_since"
#define STAMP_DISPUTED_SINCE "disputed_since"

/* Tombstones, and their successors. */
#define STAMP_SUPERSEDES "supersedes"
#define STAMP_SUPERSEDED_BY "superseded_by"
#define STAMP_RETRACTED "retracted"
#define STAMP_REASON "reason"
#define STAMP_ORIGIN "origin"   /* the note that a tombstone in the graveyard came from */
#define STAMP_CONTEXT "context" /* and what stood above it there */
