/* Libraries that `port` preloads into the user's build and program, and the variables that steer them. */
#pragma once

#define COMMANDS_VARIABLE "PRAGMACC_PORT_COMMANDS" /* the file to which each compiler appends its command */
#define WRAPPER_VARIABLE "PRAGMACC_PORT_WRAPPER"   /* if it is set, compilers run through this program */
#define SAMPLES_VARIABLE "PRAGMACC_PORT_SAMPLES"   /* the file to which each process appends its samples */

enum { SAMPLES_PER_SECOND = 1000 };
