cupti = dependency('', required: false)
if 'standin' in backends and not meson.is_cross_build()
  toolkit = import('fs').parent(import('fs').parent(nvcc.full_path()))
  cupti_include = []
  foreach folder : [toolkit / 'include', toolkit / 'extras/CUPTI/include']
    cupti_include += ['-isystem', folder]
  endforeach
  if cc.has_header('cupti.h', args: cupti_include)
    cupti = cc.find_library('cupti', dirs: [toolkit / 'lib64', toolkit / 'extras/CUPTI/lib64'],
      required: false)
  endif
endif

if not cupti.found()
  test('audit', python, suite: 'gpu', args: ['-c', skip.format('the audit needs CUPTI')])
  subdir_done()
endif

watch_lib = static_library('watch', 'watch.c', c_args: cupti_include,
  dependencies: [glib_deps, cupti], include_directories: root_inc)

promises = executable('promises', '../promises/promises.c', 'observer.c', c_args: cupti_include,
  link_with: [observe_lib, watch_lib], link_args: ['-L' + toolkit / 'lib64/stubs', '-lcuda'],
  dependencies: support_dep)
unless_no_driver = '''
  if ldd "$0" | grep -q 'libcuda.*not found'; then echo 'SKIP: no NVIDIA driver'; exit 77; fi
  exec "$0"'''
test('promises', find_program('sh'), args: ['-c', unless_no_driver, promises], suite: 'gpu',
  env: backends['gpu'], depends: plugin, timeout: 300)

audit = executable('audit', 'audit.c', link_with: watch_lib, dependencies: [gst_deps, private_dep])

source = 'videotestsrc ! video/x-raw,format=NV12,width=1280,height=720 ! cuvupload'
branch = 't. ! cudadilate shape=ellipse kernel-width=101 kernel-height=101 ! fakesink async=false'
foreach name, line : {
  'flow-dilate-warp': source + ' ! cudaflowtvl1 ! cudadilate ! cudawarp ! cudaglsink sync=false',
  'flow-view': source + ' ! cudaflowtvl1 ! cudaflowview ! cudaglsink sync=false',
  'flow-stabilize': source + ' ! cudaflowtvl1 ! cudastabilize ! cudaglsink sync=false',
  'temporal': source + ' ! cudaflowtvl1 direction=both ! cudadenoise ! cudainterpolate rate=0.5 ! cudaglsink sync=false',
  'branches': ' '.join(['--overlap', source, '! tee name=t', branch, branch]),
}
  test('audit-' + name, with_display, args: ['gpu', audit, line.split()], suite: 'gpu',
    env: backends['gpu'], depends: plugin, is_parallel: false, timeout: 1800)
endforeach
