# libyaml is linked in where that is possible. Machines with GStreamer often lack it, and a missing
# library would take every element with it, for the sake of one property.
yaml_dep = dependency('yaml-0.1', include_type: 'system')
yaml_archive = cc.find_library('yaml', static: true, required: false)
if yaml_archive.found() and cc.links('#include <yaml.h>\nvoid *use = yaml_parser_parse;',
    args: ['-shared', '-fPIC'], dependencies: yaml_archive, name: 'libyaml.a in a plugin')
  yaml_dep = declare_dependency(dependencies: yaml_archive,
    link_args: '-Wl,--exclude-libs,libyaml.a')
endif

calibration_dep = declare_dependency(dependencies: yaml_dep,
  link_with: static_library('calibration',
    'warp/calibration.c',
    'warp/document.c',
    'warp/node.c',
    'warp/readers/description.c',
    'warp/readers/gyroflow.c',
    'warp/readers/kalibr.c',
    'warp/readers/opencv.c',
    'warp/readers/orb-slam.c',
    'warp/readers/ost.c',
    dependencies: [private_dep, yaml_dep], gnu_symbol_visibility: 'hidden'))

plugin = shared_module('gstcudavision',
  'blur/cuvblur.c',
  'convert/cuvconvert.c',
  'convert/fixate.c',
  'convert/framing.c',
  'display/cuvglsink.c',
  'display/cuvglupload.c',
  'display/offscreen.c',
  'flow/cuvflowenc.c',
  'flow/cuvflowtvl1.c',
  'flow/cuvflowview.c',
  'flow/direction.c',
  'kernel/cuvkernel.c',
  'morphology/cuvdilate.c',
  'morphology/cuverode.c',
  'morphology/cuvmorphbase.c',
  'morphology/cuvmorphology.c',
  'motion/cuvmotiondetect.c',
  'names.c',
  'numbers.c',
  'plugin.c',
  'stabilize/cuvstabilize.c',
  'tensor/cuvtensor.c',
  'threshold/cuvthreshold.c',
  'transfer/cuvdownload.c',
  'transfer/cuvupload.c',
  'warp/cuvwarp.c',
  'warp/geometry.c',
  'warp/metas.c',
  dependencies: [libcuv_dep, gst_gl_dep, private_dep, calibration_dep,
    cc.find_library('dl', required: false)],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
  install_rpath: '$ORIGIN/..:$ORIGIN/..' / meson.project_name(),
)
