truecast:
  target: build
  outputs:
    build:
      type: duckdb
      path: "{{ var('duckdb', {}).get('path', 'truecast.duckdb') }}"
      config_options: "{{ var('duckdb', {}).get('config', {}) | as_native }}"
      # Intermediate models live here, so that they take no room in the published file.
      attach: [{path: ":memory:", alias: scratch}]
