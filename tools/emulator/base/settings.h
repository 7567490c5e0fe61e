// The environment variables by which the command hands its options to the program's process.
#pragma once

#define RECONVERGE_VARIABLE "CELLSTRIDE_EMULATE_RECONVERGE"
#define REPORT_VARIABLE "CELLSTRIDE_EMULATE_REPORT"
