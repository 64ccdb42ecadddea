/* What a uv_work_t does, as far as that can be known. */
#ifndef UV_LAYER_NODE_WORK_H
#define UV_LAYER_NODE_WORK_H

#include <stdbool.h>

#include "abi.h"

typedef enum work_effect { WORK_COMPUTES, WORK_READS_FILES, WORK_MAY_CHANGE_FILES } work_effect;

/* WORK_MAY_CHANGE_FILES, unless the request is Node's own and says otherwise. */
work_effect node_work_effect(const uv_work_t *request);

bool program_is_node(void);

#endif
