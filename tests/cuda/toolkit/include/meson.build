foreach header : ['cuda_runtime.h', 'cuda_runtime_api.h', 'standin_device.h', 'standin_kernel.h', 'standin_math.h']
  import('fs').copyfile(header)
endforeach
