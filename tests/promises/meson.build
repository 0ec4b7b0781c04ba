observe_lib = static_library('observe', 'foreign-memory.c', 'observe.c', dependencies: support_dep)

# These watch the stand-in driver, so they link to it.
observer_dep = declare_dependency(
  link_with: [standin_driver, observe_lib],
  dependencies: [support_dep, cc.find_library('dl', required: false)],
)

foreach name, source : {
  'device-choice': 'device-choice.c',
  'names': 'names.c',
  'promises': 'promises.c',
  'strictness': '../support/standin/strictness.c',
}
  if name == 'promises' and is_sanitized
    continue
  endif
  exe = executable(name, source, dependencies: observer_dep)
  test(name, exe, suite: 'standin', env: backends['standin'], depends: test_needs['standin'],
    timeout: 300)
  if name in ['promises', 'strictness']
    test(name, exe, suite: 'nano', env: backends['nano'], depends: test_needs['nano'], timeout: 300)
  endif
endforeach
