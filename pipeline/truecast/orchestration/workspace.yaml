load_from:
  - python_module:
      module_name: truecast.orchestration.definitions
      location_name: truecast
