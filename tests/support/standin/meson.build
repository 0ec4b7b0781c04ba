standin_driver = shared_library('cuda',
  'driver/device.c',
  'driver/egl.c',
  'driver/faults.c',
  'driver/launch.c',
  'driver/memory.c',
  'driver/opengl.c',
  'driver/resources.c',
  'driver/stream.c',
  include_directories: root_inc,
  dependencies: [glib_deps, cc.find_library('dl', required: false)],
  gnu_symbol_visibility: 'hidden',
  link_args: '-Wl,-z,nodelete',
  soversion: 1,
)

# ThreadSanitizer cannot follow the fibers that a kernel's threads are.
unwatched = get_option('b_sanitize') == 'thread' ? ['-fno-sanitize=thread'] : []

# Each twin has its own copy, and with it its own lock: kernels of different files run at once.
standin_threads = static_library('threads', 'emulation/threads.cpp',
  include_directories: root_inc,
  cpp_args: [unwatched, '-Wno-unused-parameter'],
  gnu_symbol_visibility: 'hidden',
)

# A misaligned access faults on a GPU, so it does here in every build.
check_alignment = ['-fsanitize=alignment', '-fno-sanitize-recover=alignment']
twin_args = [check_alignment, '-O1', '-g1', '-fno-strict-aliasing', '-ffp-contract=off', '-w']

standin = [standin_driver]
foreach name, source : kernel_modules
  # Meson compiles a file by its suffix, so a .cpp file includes the .cu file.
  wrapper = custom_target(input: source, output: 'twin-@0@.cpp'.format(name),
    command: [python, files('wrap.py'), name, '@INPUT@', '@OUTPUT@'])
  standin += shared_module('twin-' + name, wrapper,
    name_prefix: '',
    include_directories: [root_inc, include_directories('emulation')],
    cpp_args: [unwatched, twin_args],
    link_args: check_alignment,
    link_with: [standin_threads, libprivate],
    dependencies: dependency('threads'),
    gnu_symbol_visibility: 'hidden',
  )
endforeach

standin_env = {
  'CUV_BACKEND': 'cuda',
  'LD_LIBRARY_PATH': meson.current_build_dir(),
  # The plugin's entry in the registry depends on the driver.
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
}
