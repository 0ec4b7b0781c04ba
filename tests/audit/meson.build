cupti = dependency('', required: false)
if nvcc.found()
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

audit = executable('audit', 'audit.c', 'watch.c', c_args: cupti_include,
  dependencies: [gst_deps, private_dep, cupti])

source = 'videotestsrc pattern=ball ! video/x-raw,format=NV12,width=1920,height=1080 ! cuvupload'
branch = 't. ! cudadilate kernel-width=41 kernel-height=41 ! fakesink async=false'
foreach name, line : {
  'flow-dilate-warp': source + ' ! cudaflowtvl1 ! cudadilate ! cudawarp ! cudaglsink sync=false',
  'flow-view': source + ' ! cudaflowtvl1 ! cudaflowview ! cudaglsink sync=false',
  'branches': ' '.join(['--overlap', source, '! tee name=t', branch, branch]),
}
  test('audit-' + name, with_display, args: ['gpu', audit, line.split()], suite: 'gpu',
    env: backends['gpu'], depends: plugin, is_parallel: false, timeout: 1800)
endforeach
