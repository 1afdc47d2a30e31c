struct grid { double *u; };
extern double *link_to, table[];
double peek(int i);
static const double *kept;

void remember(const double *at) { kept = at; }
double remembered(int i) { return kept[i]; }
double by_link(int i) { return link_to[i]; }
double by_callback(int i) { return peek(i); }
double member(const struct grid *g, int i) { return g->u[i]; }
double look_up(int i) { return table[i]; }
