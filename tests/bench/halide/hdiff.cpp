// hdiff in Halide: levels in parallel, vectors along rows, and the Laplacian in a sliding window of rows.
// It replaces the function in kernels/hdiff.c, and is compiled before the clock starts.
#include <Halide.h>

namespace {

struct Diffusion {
  Halide::ImageParam in{Halide::Float(64), 3}, coeff{Halide::Float(64), 3};
  Halide::Func out;

  static Halide::Expr limited(const Halide::Expr &flux, const Halide::Expr &slope) {
    return select(flux * slope > Halide::Expr(0.0), Halide::Expr(0.0), flux);
  }

  Diffusion() {
    Halide::Var i, j, k;
    Halide::Func lap, flx, fly;
    lap(i, j, k) = 4 * in(i, j, k) - (in(i - 1, j, k) + in(i + 1, j, k) + in(i, j - 1, k) + in(i, j + 1, k));
    flx(i, j, k) = limited(lap(i + 1, j, k) - lap(i, j, k), in(i + 1, j, k) - in(i, j, k));
    fly(i, j, k) = limited(lap(i, j + 1, k) - lap(i, j, k), in(i, j + 1, k) - in(i, j, k));
    out(i, j, k) =
        in(i, j, k) - coeff(i, j, k) * (flx(i, j, k) - flx(i - 1, j, k) + fly(i, j, k) - fly(i, j - 1, k));
    out.parallel(k).vectorize(i, 8);
    lap.store_at(out, k).compute_at(out, j).vectorize(i, 8);
    out.compile_jit(target());
  }

  static Halide::Target target() {
    return Halide::get_host_target().with_feature(Halide::Target::StrictFloat);
  }
} diffusion;

Halide::Buffer<double> grid(const double *data, int nx, int ny, int nz) {
  return Halide::Buffer<double>(const_cast<double *>(data), nx, ny, nz);
}

} // namespace

extern "C" void hdiff(int nx, int ny, int nz, const double *in, const double *coeff, double *out, double *,
                      double *, double *) {
  Halide::Buffer<double> interior = grid(out, nx, ny, nz);
  interior.crop({{2, nx - 4}, {2, ny - 4}});
  diffusion.in.set(grid(in, nx, ny, nz));
  diffusion.coeff.set(grid(coeff, nx, ny, nz));
  diffusion.out.realize(interior, Diffusion::target());
}
