# The programs find these beside themselves, so that the build folder works where it is.
foreach header : ['pragmacc.h']
  configure_file(input: header, output: header, copy: true)
endforeach
