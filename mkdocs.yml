site_name: helly_solver
site_description: An exact solver for finite concept classes.
site_dir: dist/manual
strict: true
use_directory_urls: false
theme:
  name: readthedocs
  highlightjs: false
extra_css: [style.css]
hooks: [scripts/mkdocs_extensions.py]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - tables
  - fenced_code

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            force_inspection: true  # the functions of the queries are created at import time
            extensions: [scripts/mkdocs_extensions.py]
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            heading_level: 3
            separate_signature: true
            line_length: 90

nav:
  - Overview: index.md
  - Tutorial: tutorial.md
  - definitions.md
  - commands.md
  - papers.md
  - Input:
      - formats.md
      - geometry.md
      - families.md
      - structure.md
  - Queries:
      - stars.md
      - hitting-sets.md
      - nets.md
      - teaching.md
      - shattering.md
      - range-spaces.md
      - compression.md
  - Evidence:
      - certificates.md
      - verification.md
      - encodings.md
  - Other commands:
      - search.md
      - learners.md
      - simulation.md
      - pictures.md
      - cluster.md
  - Python:
      - python.md
      - api.md
      - architecture.md
  - Benchmarks:
      - Summary: benchmarks.md
      - Stars: benchmarks/stars.md
      - Hitting sets: benchmarks/hitting.md
      - Nets: benchmarks/nets.md
      - Teaching: benchmarks/teaching.md
      - Shattering: benchmarks/shattering.md
      - Range spaces: benchmarks/range-spaces.md
      - Learners and compression: benchmarks/learners.md
      - Searching for classes: benchmarks/search.md
      - Certificates: benchmarks/certificates.md
      - Reading files: benchmarks/reading.md
      - Start-up and time limits: benchmarks/commands.md
      - Workers: benchmarks/cluster.md
