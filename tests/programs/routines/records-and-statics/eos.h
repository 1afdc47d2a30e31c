struct fluid;
struct cell {
  double rho;
  struct {
    double u, v;
  } speed;
};

extern double gravity;
struct fluid *fluid_new(double gamma);
double energy(const struct fluid *fluid, const struct cell *cell);
struct cell heavier(struct cell cell);
void retune(void);
