#include "Halide.h"

// Its names are not C's, except that of one scalar.
class Shift : public Halide::Generator<Shift> {
public:
  Input<Buffer<int16_t>> source{"source", 2};
  Input<int> dx{"dx"};
  Input<float> gain{"gain"};
  Output<Buffer<double>> result{"result", 2};
  Output<int32_t> corner{"corner"};

  void generate() {
    Var x, y;
    result(x, y) = Halide::cast<double>(source(x + dx, y)) * gain + y;
    result.parallel(y);
    corner() = Halide::cast<int32_t>(source(0, 0));
  }
};

HALIDE_REGISTER_GENERATOR(Shift, shift)
