# A stand-in for the CUDA Toolkit that runs kernels on the CPU, for the tests alone. See ../README.md.
cxx = find_program('g++', 'c++', required: false)
if cxx.found() and get_option('b_sanitize') == 'none'
  subdir('bin')
  subdir('include')
  subdir('lib64')
endif
