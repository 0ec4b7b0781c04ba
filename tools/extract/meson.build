extract_deps = [
  dependency('gstreamer-app-1.0', version: gst_req, include_type: 'system', required: false),
  dependency('libjpeg', include_type: 'system', required: false),
]
have_extract = extract_deps[0].found() and extract_deps[1].found()
if not have_extract
  summary('cuv-extract', 'not built: it needs libjpeg and gstreamer-app')
  subdir_done()
endif

extract = executable('cuv-extract',
  'chain.c',
  'container.c',
  'decoder.c',
  'demuxer.c',
  'encode.c',
  'gpus.c',
  'list.c',
  'main.c',
  'nvdec.c',
  'options.c',
  'pipeline.c',
  'progress.c',
  'store.c',
  'video.c',
  'worker.c',
  include_directories: root_inc,
  dependencies: [gst_deps, extract_deps],
  install: true,
)
