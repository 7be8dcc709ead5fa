# shellcheck shell=bash
# Sourced by .ci/run: puts the tools that it needs on PATH, installing those that are missing.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/wirefreeze-ci
export PATH=$tools/bin:$tools/conda/bin:$PATH

if [ ! -x "$tools/conda/bin/protoc" ] && command -v micromamba >/dev/null; then
  micromamba create --yes --quiet --prefix "$tools/conda" --channel conda-forge golangci-lint=2.12.2 'libprotobuf>=7'
fi
command -v golangci-lint >/dev/null || GOBIN=$tools/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
