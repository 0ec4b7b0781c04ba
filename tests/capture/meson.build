exe = executable('capture', 'capture.c', dependencies: support_dep)
foreach backend, env : backends
  test('capture', exe, suite: backend, env: env, depends: test_needs[backend], timeout: 300)
endforeach

test('capture-live', executable('live', 'live.c', dependencies: support_dep),
  suite: 'cpu', env: backends['cpu'], depends: plugin, timeout: 300)

vivid = executable('vivid', 'vivid.c', export_dynamic: true,
  dependencies: [support_dep, cc.find_library('dl', required: false)])

# All in one virtual machine, which takes a while to start.
backend = 'standin' in backends ? 'standin' : 'cpu'
runs = ['env', 'CUV_BACKEND=cpu', vivid]
if backend == 'standin'
  runs += ['--', vivid, '--', 'env', 'CUV_STANDIN=nano', vivid]
endif
test('vivid', find_program('with-vivid.sh'), args: runs, suite: 'v4l2', env: backends[backend],
  depends: test_needs[backend], timeout: 600)

if 'nano' in backends
  nano = executable('nano', 'nano.c', dependencies: observer_dep)
  test('capture-line', with_display, suite: 'nano', env: backends['nano'],
    args: ['virtual', nano,
      'videotestsrc is-live=true pattern=ball ! video/x-raw,format=YUY2,width=96,height=64'],
    depends: test_needs['nano'], timeout: 300)
endif
