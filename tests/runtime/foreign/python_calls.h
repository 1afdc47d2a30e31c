#ifndef REAL
#define REAL double
#endif

struct history;

#pragma casper kernel python("calls.py", count)
int count(void);

int count_from_elsewhere(void);
