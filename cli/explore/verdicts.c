#include "verdicts.h"

#include <stdlib.h>

#include "../tests/records.h"

static void take_record(json_t *verdicts, json_t *begun, json_t *record) {
  char *id = record_id(record);
  bool is_verdict = field_is(record, "event", "pass") || verdict_is_failure(record);
  if (field_is(record, "event", "begin") || field_is(record, "event", "end"))
    json_object_set(begun, id, record);
  if (is_verdict && !verdict_is_failure(json_object_get(verdicts, id)))
    json_object_set(verdicts, id, record);
  free(id);
}

json_t *verdicts_from(json_t *records, const char *cut_short) {
  json_t *verdicts = json_object(), *begun = json_object(), *record = NULL;
  size_t i = 0;
  json_array_foreach(records, i, record) take_record(verdicts, begun, record);
  const char *id = NULL;
  json_object_foreach(begun, id, record) {
    if (cut_short && field_is(record, "event", "begin") && !json_object_get(verdicts, id))
      json_object_set_new(
          verdicts, id,
          json_pack("{s:s, s:s, s:s, s:s}", "event", "fail", "file", text_field(record, "file"),
                    "name", text_field(record, "name"), "message", cut_short));
    json_object_set(json_object_get(verdicts, id), "isTest", json_true());
  }
  json_decref(begun);
  return verdicts;
}

bool verdicts_have_failure(json_t *verdicts, bool only_tests) {
  const char *id = NULL;
  const json_t *verdict = NULL;
  json_object_foreach(verdicts, id,
                      verdict) if (verdict_is_failure(verdict) &&
                                   (!only_tests || json_object_get(verdict, "isTest"))) return true;
  return false;
}

bool verdicts_have_other_failure(json_t *verdicts, const json_t *others) {
  const char *id = NULL;
  const json_t *verdict = NULL;
  json_object_foreach(verdicts, id,
                      verdict) if (verdict_is_failure(verdict) &&
                                   !verdict_is_failure(json_object_get(others, id))) return true;
  return false;
}
