# Conda supplies a small CPU build of torch. The rest has the versions that made the outputs.
# Binder builds its machines from this file too.
name: edcpaper
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - pytorch-cpu=2.13
  - make
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[book,test]
