# FFmpeg's versions are those of its release 3.4.
extract_deps = []
have_extract = true
foreach name, version : {
  'gstreamer-app-1.0': gst_req,
  'libavcodec': '>= 57.107',
  'libavformat': '>= 57.83',
  'libavutil': '>= 55.78',
  'libjpeg': [],
  'libswscale': '>= 4.8',
}
  extract_deps += dependency(name, version: version, include_type: 'system',
    required: get_option('extract'))
  have_extract = have_extract and extract_deps[-1].found()
endforeach
if not have_extract
  summary('cuv-extract', 'not built: it needs libavformat, libswscale, libjpeg and gstreamer-app')
  subdir_done()
endif

extract = executable('cuv-extract',
  'chain.c',
  'color.c',
  'decoder.c',
  'demuxer.c',
  'encode.c',
  'exif.c',
  'gpus.c',
  'image.c',
  'jpeg.c',
  'libav.c',
  'list.c',
  'main.c',
  'nvdec.c',
  'options.c',
  'picture.c',
  'pipeline.c',
  'progress.c',
  'reader.c',
  'store.c',
  'timeline.c',
  'video.c',
  'worker.c',
  include_directories: root_inc,
  dependencies: [libcuv_dep, extract_deps],
  install: true,
  install_rpath: '$ORIGIN/..' / get_option('libdir'),
)
