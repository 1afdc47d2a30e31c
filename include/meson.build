# The programs find it beside themselves, so that the build folder works where it is.
users_header = import('fs').copyfile('pragmacc.h')
