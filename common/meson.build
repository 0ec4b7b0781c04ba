# What the plugin and libcuv share, so that a process has one of each device, kernel and GType. Its symbols
# change from release to release.
private_libdir = is_wheel ? libdir : libdir / meson.project_name()
libprivate = shared_library('cuv-private-' + meson.project_version(),
  'device/block.c',
  'device/counters.c',
  'device/cpu-backend.c',
  'device/cuda-backend.c',
  'device/cuda-driver.c',
  'device/device.c',
  'device/egl-interop.c',
  'device/error.c',
  'device/event.c',
  'device/foreign.c',
  'device/format.c',
  'device/gl-interop.c',
  'device/graph.c',
  'device/image.c',
  'device/kernel.c',
  'device/parallel.c',
  'device/spares.c',
  'device/stream.c',
  'element/caps.c',
  'element/context.c',
  'element/conversion.c',
  'element/export.c',
  'element/held.c',
  'element/intake-caps.c',
  'element/intake.c',
  'element/metas.c',
  'element/negotiation.c',
  'element/properties.c',
  'element/qos.c',
  'element/selection.c',
  'interop/dmabuf.c',
  'interop/nvcodec.c',
  'interop/nvmm-library.c',
  'interop/nvmm-surface.c',
  'interop/nvmm.c',
  'interop/opengl.c',
  'memory/accesses.c',
  'memory/allocator.c',
  'memory/flow-meta.c',
  'memory/frame-info.c',
  'memory/host-copy.c',
  'memory/kind.c',
  'memory/memory-private.c',
  'memory/own-kinds.c',
  'memory/pinned-pool.c',
  'memory/pool.c',
  'memory/queue.c',
  'memory/stats.c',
  'memory/tensor-meta.c',
  c_args: toolkit_args,
  link_whole: kernels_lib,
  include_directories: root_inc,
  dependencies: [gst_deps, gst_gl_headers_dep, cc.find_library('dl', required: false)],
  # Devices, worker threads and GTypes live as long as the process.
  link_args: '-Wl,-z,nodelete',
  install: true,
  install_dir: private_libdir,
)

private_dep = declare_dependency(link_with: libprivate, include_directories: root_inc,
  dependencies: glib_deps)

api_headers = files(
  'cuv/cuv.h',
  'cuv/cuv-context.h',
  'cuv/cuv-device.h',
  'cuv/cuv-error.h',
  'cuv/cuv-filter.h',
  'cuv/cuv-frame.h',
  'cuv/cuv-glib.h',
  'cuv/cuv-image.h',
  'cuv/cuv-plane.h',
  'cuv/cuv-source.h',
  'cuv/cuv-stats.h',
  'cuv/cuv-stream.h',
  'cuv/cuv-tensor.h',
)
libcuv = shared_library('cuv-1.0',
  'device/error.c',
  'device/public.c',
  'element/filter-caps.c',
  'element/filter-frames.c',
  'element/filter-stream.c',
  'element/filter-tensor.c',
  'element/filter.c',
  'element/public.c',
  'memory/frame.c',
  'memory/public-stats.c',
  'memory/source.c',
  dependencies: [gst_deps, private_dep],
  link_args: '-Wl,-z,nodelete',
  version: '0.2.0',
  install: true,
  install_dir: libdir,
  install_rpath: '$ORIGIN' / meson.project_name(),
)
if not is_wheel
  install_headers(api_headers, subdir: 'cuv-1.0/cuv')
  import('pkgconfig').generate(
    name: 'cuv-1.0',
    description: 'GPU frames into and out of gst-cudavision pipelines, and filters of your own',
    libraries: ['-L${libdir}', '-lcuv-1.0'],
    requires: ['gstreamer-1.0', 'gstreamer-base-1.0'],
    subdirs: 'cuv-1.0',
  )
endif

# As an application sees it.
libcuv_dep = declare_dependency(link_with: libcuv, include_directories: '.', dependencies: gst_deps)

gir_scanner = find_program('g-ir-scanner', required: get_option('introspection'))
gir_dep = dependency('gobject-introspection-1.0', required: get_option('introspection'))
# The scanner runs a program that loads the library, which a sanitizer's or another CPU's cannot.
have_gir = (gir_scanner.found() and gir_dep.found() and not meson.is_cross_build()
  and get_option('b_sanitize') == 'none')
if have_gir
  gir = import('gnome').generate_gir(libcuv,
    sources: api_headers,
    namespace: 'Cuv',
    nsversion: '1.0',
    includes: ['Gst-1.0', 'GstBase-1.0'],
    export_packages: 'cuv-1.0',
    header: 'cuv/cuv.h',
    extra_args: '--quiet',
    fatal_warnings: get_option('werror'),
    install: true,
    install_dir_typelib: is_wheel ? libdir : libdir / 'girepository-1.0',
  )
endif
