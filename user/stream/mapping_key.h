/* SPDX-License-Identifier: GPL-2.0 */
/* For hash tables whose keys are struct mapping: equal if they name the same file the same way. */
#pragma once

#include "stream/event.h"

guint mapping_key_hash(const void *key);
gboolean mapping_key_equal(const void *left, const void *right);
