# pip cannot install these, so name all that are missing at once. Cairo is for PyGObject.
missing = []
foreach name, package : {
  'cairo': 'libcairo2-dev',
  'gobject-introspection-1.0': 'libgirepository1.0-dev',
  'gstreamer-gl-1.0': 'libgstreamer-plugins-base1.0-dev',
  'yaml-0.1': 'libyaml-dev',
}
  missing += dependency(name, required: false).found() ? [] : [package]
endforeach
missing += find_program('pkg-config', required: false).found() ? [] : ['pkg-config']
missing += interpreter.dependency(required: false).found() ? [] : ['python3-dev']

if missing.length() > 0
  error('Some system packages are missing. On Debian or Ubuntu, run: sudo apt install '
    + ' '.join(missing))
endif
