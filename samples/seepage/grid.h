/* Steady seepage under a dam, on a grid whose size and precision are set at compile time. */
#ifndef GRID_H
#define GRID_H

#ifndef NX
#define NX 400
#endif
#ifndef NY
#define NY 200
#endif
#ifndef REAL
#define REAL double
#endif

#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Hydraulic head and the soil's conductivity, with a ring of boundary cells. */
extern REAL head[NY + 2][NX + 2], next[NY + 2][NX + 2], cond[NY + 2][NX + 2];

void lay_soil(void);
void set_boundaries(void);
/* One Jacobi sweep; returns the largest change. */
REAL relax(void);

#endif
