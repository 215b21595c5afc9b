title: When mistakes cost money
author: The edcpaper developers
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [".*", build, "*.egg-info"]
execute: { execute_notebooks: "off" } # `make notebooks` executes them, and nbval checks them
bibtex_bibfiles: [book/references.bib]
sphinx:
  recursive_update: true
  extra_extensions: [sphinx.ext.autodoc, sphinx.ext.napoleon, sphinx-mathjax-offline]
  local_extensions: { offline_site: book, launch_buttons: book }
  config:
    myst_dmath_allow_digits: false
    myst_heading_anchors: 3
    nb_render_markdown_format: myst
    nb_merge_streams: true
    napoleon_use_param: false
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide
    autodoc_typehints: none
    toc_object_entries_show_parents: hide # the contents have no room for a method's class
    default_role: literal # `name` in a docstring is code
    napoleon_use_ivar: true
    strip_signature_backslash: true # or `classes_` loses its underscore
    html_static_path: [book/static]
    html_css_files: [book.css]
    html_js_files: [book.js]
    smartquotes: false # a curly quote or a long dash in a copied call or flag would not run
    copybutton_prompt_text: '>>> |\.\.\.(?: |$)' # copy an example's code, without prompts and outputs
    copybutton_prompt_is_regexp: true
    html_theme_options: { navbar_persistent: [], navigation_with_keys: false }
