kernel_sources += files(
  'calibration.c',
  'document.c',
  'lens.c',
  'matrix.c',
  'warp-cpu.c',
  'warp-cuda.c',
  'warp.c',
)
kernel_modules += {'warp': files('warp.cu')}

# libyaml is linked in where that is possible. Machines with GStreamer often lack it, and a missing
# library would take every element with it, for the sake of one property.
yaml_dep = dependency('yaml-0.1', include_type: 'system')
yaml_archive = cc.find_library('yaml', static: true, required: false)
if yaml_archive.found() and cc.links('#include <yaml.h>\nvoid *use = yaml_parser_parse;',
    args: ['-shared', '-fPIC'], dependencies: yaml_archive, name: 'libyaml.a in a plugin')
  yaml_dep = declare_dependency(dependencies: yaml_archive,
    link_args: '-Wl,--exclude-libs,libyaml.a')
endif
kernel_deps += yaml_dep
