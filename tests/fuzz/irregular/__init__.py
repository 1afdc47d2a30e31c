"""Loops whose subscripts come from data, with ordered sums and error paths."""
