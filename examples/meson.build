subdir('extract')
