# Each operator's folder adds its host code to kernel_sources, and its .cu files to kernel_modules
# (NAME: file, which becomes `cuv_module_NAME`).
kernel_sources = files('color.c', 'step.c')
kernel_modules = {}

subdir('blur')
subdir('convert')
subdir('deinterlace')
subdir('denoise')
subdir('flowview')
subdir('global-motion')
subdir('interpolate')
subdir('morph')
subdir('motion-detection')
subdir('pixel')
subdir('stabilize')
subdir('tensor')
subdir('threshold')
subdir('tvl1')
subdir('unpack')
subdir('warp')

nvcc_args = ['-std=c++14', '-O3', '-I' + meson.project_source_root()]
if get_option('werror')
  nvcc_args += ['-Werror', 'all-warnings']
endif

if nvcc.found()
  archs = run_command(python, files('archs.py'), nvcc, get_option('gpu_archs'), check: false)
  if archs.returncode() != 0
    error(archs.stderr().strip())
  endif
  gpu_archs = archs.stdout().split()
  foreach arch : gpu_archs
    nvcc_args += '-gencode=arch=compute_@0@,code=sm_@0@'.format(arch)
  endforeach
  # PTX, for GPUs newer than the toolkit.
  nvcc_args += '-gencode=arch=compute_@0@,code=compute_@0@'.format(gpu_archs[-1])
endif

fatbin_command = [nvcc, nvcc_args, '-fatbin', '-Xfatbin=-compress-all', '-MD', '-MF', '@DEPFILE@',
  '-o', '@OUTPUT@', '@INPUT@']
embed = [python, files('embed.py')]

foreach name, source : kernel_modules
  fatbin = []
  if nvcc.found()
    fatbin = custom_target(input: source, output: name + '.fatbin', depfile: name + '.fatbin.d',
      command: fatbin_command)
  endif
  kernel_sources += custom_target(output: name + '-module.c',
    command: [embed, name, '@OUTPUT@', fatbin])
endforeach

# Part of the private library.
kernels_lib = static_library('cuvkernels', kernel_sources,
  # The CPU back end depends on loops that vectorise.
  c_args: ['-O3', '-fno-math-errno', '-fno-trapping-math', '-fno-semantic-interposition'],
  include_directories: root_inc,
  dependencies: glib_deps,
)
