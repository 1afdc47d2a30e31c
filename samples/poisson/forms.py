"""The weak form of -laplace(u) = f with linear elements, and the square of the error."""

import ufl

linear = ufl.FiniteElement("Lagrange", ufl.triangle, 1)
u, v = ufl.TrialFunction(linear), ufl.TestFunction(linear)
x, y = ufl.SpatialCoordinate(ufl.triangle)
exact = ufl.sin(ufl.pi * x) * ufl.sin(2 * ufl.pi * y)

stiffness = ufl.inner(ufl.grad(u), ufl.grad(v)) * ufl.dx
load = -ufl.div(ufl.grad(exact)) * v * ufl.dx(degree=4)
error = (ufl.Coefficient(linear) - exact) ** 2 * ufl.dx(degree=6)
