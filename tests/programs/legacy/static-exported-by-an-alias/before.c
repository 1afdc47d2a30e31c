extern double field_[2000];

double before(int i) { return field_[i - 1]; }
