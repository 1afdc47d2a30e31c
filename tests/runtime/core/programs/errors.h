/* Loops that call libm, and the driver in another file that reads errno after each. */
enum { ROWS = 14, COLUMNS = 44 };

typedef double Grid[ROWS][COLUMNS];
typedef struct {
  const char *name;
  void (*run)(void);
} Shape;

extern Grid x, y, z, w;
extern double scale, total;
extern int seen, count;
extern const Shape shapes[];

double elsewhere(double value);
