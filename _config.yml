title: Ranking, recommending and evaluating algorithms
author: The metalib developers
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [_build, ".*", ".*/**", "**.ipynb_checkpoints", lab, student]

execute:
  execute_notebooks: force
  timeout: 300
  stderr_output: remove  # progress bars

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

html:
  home_page_in_navbar: true

sphinx:
  recursive_update: true
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx_exercise
    - sphinx-mathjax-offline
  local_extensions:
    sphinx_glue: book
  config:
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_theme_options:
      navbar_persistent: []
    myst_heading_anchors: 3
    nb_execution_show_tb: true
    autodoc_member_order: bysource
    autodoc_preserve_defaults: true
    autodoc_typehints: none
    napoleon_use_ivar: true
