load_from:
  - python_module: tldr_assets.definitions
