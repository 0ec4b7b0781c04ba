embedding_examples = []
if not get_option('examples').disabled()
  subdir('embedding')
endif
