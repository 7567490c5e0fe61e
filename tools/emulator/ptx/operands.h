// The operands of an instruction.
#pragma once

#include "ptx/scope.h"

// Reads them, with the semicolon, and adds to the action what they and the modifiers ask for. An address is the first
// input. Where the emulator lacks an operand, the instruction comes to stop the program.
void take_operands(names_t *names, token_t *token, bool has_output, instruction_t *instruction);

// Makes the instruction stop the program if it ever runs, naming what the emulator lacks.
void mark_missing(instruction_t *instruction, const char *what);
