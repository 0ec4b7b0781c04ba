app_dep = declare_dependency(
  link_with: static_library('app', 'app.c', dependencies: [support_dep, libcuv_dep]),
  dependencies: [support_dep, libcuv_dep],
)

exe = executable('frames', 'frames.c', dependencies: app_dep)
foreach backend, env : backends
  test('api-frames', exe, suite: backend, env: env, depends: test_needs[backend], timeout: 300)
endforeach

if 'standin' in backends
  test('api-ordering', executable('ordering', 'ordering.c', dependencies: [app_dep, observer_dep]),
    suite: 'standin', env: backends['standin'], depends: test_needs['standin'], timeout: 300)
endif
