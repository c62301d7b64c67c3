# Publishes the page and the player. First set Settings > Pages > Source to "GitHub Actions".
name: Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency: pages

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
          cache-dependency-path: ui/package-lock.json
      - run: make build
      # A deployment replaces every file, and pages that are already open need the last one's assets.
      # So keep this build's own files for the next, and add those of the one before.
      - run: bin/raftarium site dist/own
      - uses: actions/cache@v4
        with:
          path: dist/previous
          key: pages-${{ github.run_id }}
          restore-keys: pages-
      - name: Add the previous deployment's assets
        run: |
          mkdir -p dist/previous
          mv dist/previous dist/site
          bin/raftarium site --force dist/site
          mv dist/own dist/previous
      - uses: actions/upload-pages-artifact@v4
        with:
          path: dist/site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
