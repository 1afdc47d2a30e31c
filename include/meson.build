# The programs find it beside themselves, so that the build folder works where it is.
import('fs').copyfile('pragmacc.h')
