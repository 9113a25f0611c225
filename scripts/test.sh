#!/bin/sh
# Sets up .venv with everything that the tests need, and runs them. Arguments go to pytest.
set -eu
cd "$(dirname "$0")/.."

[ -x .venv/bin/python ] || python3 -m venv .venv
pip=".venv/bin/python -m pip --disable-pip-version-check --quiet"

# Real MCP servers, installed while pip works. Without npm, their tests are skipped.
servers="@modelcontextprotocol/server-filesystem@2026.8.31 @modelcontextprotocol/server-everything@2026.8.31"
servers="$servers @bytebase/dbhub@0.21.2 @playwright/mcp@0.0.86"
if command -v npm >/dev/null && ! npm ls --prefix .venv $servers >/dev/null 2>&1; then
    npm install --prefix .venv --no-audit --no-fund --loglevel error $servers
fi &
npm_job=$!

# The frameworks of the docs' recipes. They pin other versions of our dependencies, so they stand apart.
{
    [ -d .venv/ai-sdk ] || ! command -v npm >/dev/null ||
        npm install --prefix .venv/ai-sdk --no-audit --no-fund --loglevel error ai@7.1.5 zod@4
    [ -d .venv/frameworks ] || $pip install --target .venv/frameworks --no-compile --no-warn-conflicts \
        'langgraph==1.3.*' 'pydantic-ai-slim==2.85.*' 'google-adk==2.17.*'
} &
frameworks_job=$!

# On Linux, sentence-transformers would bring 5 GB of CUDA libraries unless a CPU build is there first.
if [ "$(uname)" = Linux ] && ! $pip show torch 2>/dev/null; then
    $pip install 'torch==2.13.0+cpu' 2>/dev/null ||
        $pip install 'torch==2.13.0+cpu' --index-url https://download.pytorch.org/whl/cpu
fi
$pip install --editable '.[dev]'

# A server on the 1.6 Python SDK needs packages of its own.
[ -d .venv/mcp-1.6 ] || $pip install --target .venv/mcp-1.6 --no-warn-conflicts 'mcp==1.6.0' 'pydantic==2.11.*'

wait "$npm_job"
wait "$frameworks_job"
exec .venv/bin/python -m pytest --numprocesses auto "$@"
