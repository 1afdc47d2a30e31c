"""Makes a folder that checks and times the CUDA target on a machine that has only nvcc and a C compiler."""
