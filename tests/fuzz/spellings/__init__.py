"""Nests in many spellings: dense algebra, column solvers, tables and stencils."""
