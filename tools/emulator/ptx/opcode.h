// From an opcode such as ld.global.nc.v2.f64 to its row in the tables of operations.
#pragma once

#include "machine/operation.h"
#include "ptx/lexer.h"

// Fills in what the opcode says. NULL if the emulator lacks it.
const operation_t *decode_opcode(token_t opcode, instruction_t *instruction);
