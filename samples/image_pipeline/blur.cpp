// A 3 x 3 binomial blur. Its parameters are set by the variants in tuned-params.ini.
#include "Halide.h"

class Blur : public Halide::Generator<Blur> {
public:
  GeneratorParam<int> strip{"strip", 8}; // rows that one thread takes at a time
  GeneratorParam<bool> buffered{"buffered", false};

  Input<Buffer<float>> image{"image", 2};
  Output<Buffer<float>> soft{"soft", 2};

  void generate() {
    Func padded = Halide::BoundaryConditions::repeat_edge(image);
    across(x, y) = padded(x - 1, y) + 2 * padded(x, y) + padded(x + 1, y);
    soft(x, y) = (across(x, y - 1) + 2 * across(x, y) + across(x, y + 1)) / 16;
  }

  void schedule() {
    const int lanes = natural_vector_size<float>();
    const auto guarded = Halide::TailStrategy::GuardWithIf;
    soft.split(y, y, row, strip, guarded).parallel(y).vectorize(x, lanes, guarded);
    if (buffered) across.compute_at(soft, y).vectorize(x, lanes);
  }

private:
  Var x, y, row;
  Func across;
};

HALIDE_REGISTER_GENERATOR(Blur, blur)
