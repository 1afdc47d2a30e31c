/* A chunk does not know what earlier chunks have found. So it sets followers for values that do not win in
 * the serial loop, and evaluates the operands of && and || after the result is settled. Those values are
 * dropped; it remains to see that computing them does no harm. */
#pragma once

#include "ir/nest.h"

/* Marks the expression as speculative, and makes its integer divisions unable to trap. */
void speculate(Nest *nest, Node *expression);
/* For an array that check_speculation wants probed, once its ranges are known. */
void guard_speculation(Nest *nest, Array *array);
