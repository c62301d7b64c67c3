# Installing and releasing. See docs/installing.md.

PREFIX    ?= $(HOME)/.local
PLATFORMS ?= $(ALL_PLATFORMS)
# The last tag such as v1.2.3, or else a version that npm accepts too.
ifndef VERSION
VERSION := $(or $(patsubst v%,%,$(shell git describe --tags --match 'v[0-9]*' --dirty 2>/dev/null)),0.0.0-g$(shell git describe --always --dirty --exclude '*' 2>/dev/null || echo unknown))
endif
SOURCE_DATE_EPOCH ?= $(shell git log -1 --format=%ct 2>/dev/null || echo 315532800)

ALL_PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
NOTICES       := static/site/NOTICES.txt
STAGE         := dist/.stage
INSTALLED      = $(DESTDIR)$(PREFIX)
RELEASE_BUILD  = CGO_ENABLED=0 go build -trimpath -buildvcs=false -ldflags='-s -w -X main.version=$(VERSION)'
ARCHIVE        = SOURCE_DATE_EPOCH=$(SOURCE_DATE_EPOCH) go run ./tools/dist archive
COMPLETIONS   := bash:bash-completion/completions/raftarium zsh:zsh/site-functions/_raftarium fish:fish/vendor_completions.d/raftarium.fish

.PHONY: release-binary install uninstall dist dist-programs dist-site dist-npm

# The licences are files of the site, so that every binary, and every site that it writes, carries them.
build site test-go: $(NOTICES)

$(NOTICES): $(SITE) LICENSE go.mod ui/release/bundled.mjs $(wildcard tools/dist/*.go)
	cp LICENSE $(@D)/LICENSE.txt
	bundled=$$(cd ui && node release/bundled.mjs) && echo "$$bundled" | go run ./tools/dist notices $(ALL_PLATFORMS) > $@

release-binary: $(NOTICES)
	$(RELEASE_BUILD) -o bin/raftarium ./server/cmd/raftarium

install: release-binary
	install -d "$(INSTALLED)/bin" "$(INSTALLED)/share/doc/raftarium"
	install -m 755 bin/raftarium "$(INSTALLED)/bin"
	install -m 644 LICENSE $(NOTICES) "$(INSTALLED)/share/doc/raftarium"
	@set -e; for pair in $(COMPLETIONS); do \
		file="$(INSTALLED)/share/$${pair#*:}"; \
		install -d "$${file%/*}"; \
		bin/raftarium completion "$${pair%%:*}" > "$$file"; \
	done
	@case "$(DESTDIR):$$PATH:" in [!:]* | *":$(PREFIX)/bin:"*) ;; *) echo "Add $(PREFIX)/bin to your PATH." ;; esac

uninstall:
	rm -f "$(INSTALLED)/bin/raftarium" $(foreach pair,$(COMPLETIONS),"$(INSTALLED)/share/$(lastword $(subst :, ,$(pair)))")
	rm -rf "$(INSTALLED)/share/doc/raftarium"

dist:
	rm -rf dist
	$(MAKE) dist-programs dist-site dist-npm
	rm -rf $(STAGE)
	go run ./tools/dist checksums dist/raftarium-* > dist/SHA256SUMS

dist-programs: $(addprefix dist-program/,$(PLATFORMS))

dist-program/%: name = raftarium-$(VERSION)-$(*D)-$(*F)
dist-program/%: $(NOTICES)
	rm -rf $(STAGE)/$(name) && mkdir -p $(STAGE)/$(name)
	GOOS=$(*D) GOARCH=$(*F) $(RELEASE_BUILD) -o $(STAGE)/$(name)/ ./server/cmd/raftarium
	cp -R LICENSE $(NOTICES) README.md CHANGELOG.md docs $(STAGE)/$(name)
	$(ARCHIVE) $(STAGE)/$(name) dist/$(name).$(if $(filter windows,$(*D)),zip,tar.gz)

dist-site: name = raftarium-$(VERSION)-site
dist-site: release-binary
	rm -rf $(STAGE)/$(name)
	bin/raftarium site $(STAGE)/$(name)
	node ui/release/precompress.mjs $(STAGE)/$(name)
	$(ARCHIVE) $(STAGE)/$(name) dist/$(name).tar.gz

dist-npm: $(NOTICES)
	rm -rf $(STAGE)/npm
	cd ui && node release/package.mjs ../static/site ../$(STAGE)/npm $(VERSION)
	cd $(STAGE)/npm && npm pack --loglevel warn --pack-destination ../..
