// Compiled code by key, in this process and in the user's cache folder. An entry holds its whole key, so none is ever
// taken for another. A cache that cannot be used is no error: it finds nothing.
#pragma once

#include "rtc/text.h"

enum { CS_CACHE_MAX_BYTES = 256 << 20, CS_CACHE_MAX_ENTRIES = 1024 }; // on disk

// Each adds the value to an empty text if the key is known.
bool cs_cache_find_in_memory(const cs_text_t *key, cs_text_t *value);
bool cs_cache_find_on_disk(const cs_text_t *key, cs_text_t *value);

void cs_cache_keep_in_memory(const cs_text_t *key, const cs_text_t *value);
void cs_cache_keep_on_disk(const cs_text_t *key, const cs_text_t *value);
