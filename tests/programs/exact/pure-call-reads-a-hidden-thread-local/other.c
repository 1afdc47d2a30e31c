static __thread char scale;

void set_scale(int value) { scale = (char)value; }
double scaled(int i) { return scale * i; }
