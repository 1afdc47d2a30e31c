configure_file(input: 'nvcc.sh', output: 'nvcc', configuration: {'CXX': cxx.full_path()})
