site_name: kerasforecast
site_description: Forecast plant sensors and oil wells, and choose the nodes of a network, with Keras
strict: true
use_directory_urls: false  # so that site/index.html opens without a server

theme:
  name: material
  font: false
  features: [navigation.sections, navigation.footer, content.code.copy]

nav:
  - Start here: index.md
  - install.md
  - Tutorials:
      - tutorials/sensors.ipynb
      - tutorials/wells.ipynb
      - tutorials/seeds.ipynb
  - Sensors: [sensors.md, input-files.md, models/sensors.md]
  - Wells: [wells.md, well-files.md, models/wells.md]
  - Networks: [influence.md, seeds.md, graph-files.md, models/influence.md]
  - Every task: [runs.md, tuning.md, serving.md, own-network.md]
  - Reference: [api.md, glossary.md]
  - Evidence: [benchmarks.md, papers.md]
  - development.md

not_in_nav: |
  /benchmarks/
  /tuning/
exclude_docs: |
  *.py
  __pycache__/
  *-tutorial/
hooks: [docs/hooks.py]

validation:
  anchors: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

plugins:
  - search
  - mkdocs-jupyter:
      include: ["*.ipynb"]
      include_source: true
      cache: false
  - mkdocstrings:
      handlers:
        python:
          options:
            force_inspection: true  # the estimators' docstrings are put together on import
            extensions: [docs/docstrings.py]
            docstring_options:
              warnings: false  # Griffe does not know Args that share a line; the tests check them
            show_root_heading: true
            show_source: false
            show_bases: false
            heading_level: 3
            separate_signature: true
            docstring_section_style: list
            filters: ["!^_"]
