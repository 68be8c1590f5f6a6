name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: windows-latest
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: python -m pip install ".[test,exe]"
      - run: python -m pytest
      - run: python -m pip wheel --no-deps --wheel-dir dist .
      - run: python tools/build_exe.py
      - name: The exe has the tag's version, and finds the sample's mismatch
        run: |
          [[ $(dist/crtcheck/crtcheck.exe --version | tr -d '\r') == "crtcheck ${GITHUB_REF_NAME#v}" ]]
          dist/crtcheck/crtcheck.exe samples/bin/windows/release-on-debug --fail-on never | grep register_module
      - run: gh release create "$GITHUB_REF_NAME" dist/*.zip dist/*.whl --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
