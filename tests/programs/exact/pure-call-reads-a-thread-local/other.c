__thread double scale;

double scaled(int i) { return scale * i; }
