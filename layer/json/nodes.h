/* The part of cJSON that protocol/ calls, for the layer alone and hidden from the app.
 *
 * The layer cannot use the system's library. The dynamic linker would bind its calls, and the
 * library's own, to any copy that the app exports, of whatever version; an app's cJSON_InitHooks
 * would have it call the app's allocator from the layer's threads; and the library need not be
 * there at all in a game's container. Distributions ship none that could be linked in. */
#ifndef SL_LAYER_JSON_NODES_H
#define SL_LAYER_JSON_NODES_H

#include <cjson/cJSON.h>

/* An empty node of one of cJSON's types. */
cJSON *sl_json_node(int type);

#endif
