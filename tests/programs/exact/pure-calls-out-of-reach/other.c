double opacities[3] = {0.3, 1.1, 2.9};

double opacity(int band) { return opacities[band]; }
