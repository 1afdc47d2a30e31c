double field[2000];
extern double field_[2000] __attribute__((alias("field")));
