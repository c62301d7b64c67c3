# The real servers and clients that the tests start. They are only unpacked, so no service runs.

OPTIONAL_PROGRAMS := .tools/etcd-3.4 .tools/etcdctl-3.4 .tools/consul .tools/consul-template .tools/jq-1.7 .tools/kube-apiserver
REAL_PROGRAMS     := $(REAL_ETCD) .tools/etcdctl $(OPTIONAL_PROGRAMS)

.PHONY: real say-skipped test-clients test-real-programs test-libraries

real: $(REAL_PROGRAMS)

test-go test-browser test-clients: .tools/etcdctl $(REAL_ETCD) say-skipped

# These use `raftarium up` on the real clock. One half mostly waits while the other compiles, so they run side by side.
test-clients: build
	RAFTARIUM_BIN="$(abspath bin/raftarium)" $(MAKE) --no-print-directory -j2 test-real-programs test-libraries

test-real-programs:
	go test -count=1 -parallel 16 ./server/internal/clienttest

test-libraries:
	nice go test -C tools/clients -count=1 .

say-skipped:
	@for program in $(OPTIONAL_PROGRAMS); do \
		test -x $$program || echo "Skipping the tests that need $$program; \`make real\` installs it."; \
	done

.tools/etcdctl: tools/etcd/go.mod tools/etcd/go.sum
	go build -C tools/etcd -o "$(abspath $@)" go.etcd.io/etcd/etcdctl/v3
	touch $@

# Debian 12 and Ubuntu 24.04 have 3.4. A fresh machine needs its lists of packages first.
.tools/etcd-3.4: PACKAGE = etcd-server
.tools/etcdctl-3.4: PACKAGE = etcd-client
.tools/etcd-3.4 .tools/etcdctl-3.4:
	mkdir -p $(@D)
	set -e; draft=$$(mktemp -d); trap 'rm -rf "$$draft"' EXIT; cd "$$draft"; mkdir -p lists/partial; \
	apt="apt-get -qq -o Dir::State::Lists=$$draft/lists -o Dir::Cache=$$draft"; \
	apt-get -qq download $(PACKAGE) 2>/dev/null || { $$apt update && $$apt download $(PACKAGE); }; \
	case $$(echo $(PACKAGE)_*.deb) in $(PACKAGE)_3.4.*) ;; *) echo "This system's $(PACKAGE) is not 3.4:" *.deb >&2; exit 1 ;; esac; \
	dpkg-deb -x $(PACKAGE)_*.deb .; \
	install -m 755 usr/bin/$(@F:-3.4=) "$(abspath $@)"

.tools/consul:
	@command -v micromamba >/dev/null || { echo "$@ comes from conda-forge: install micromamba, or copy Consul 1.7.3 there." >&2; exit 1; }
	mkdir -p $(@D)
	set -e; draft=$$(mktemp -d); trap 'rm -rf "$$draft"' EXIT; \
	micromamba create -q -y -p "$$draft/consul" -c conda-forge consul=1.7.3; \
	install -m 755 "$$draft/consul/bin/consul" $@

# Its go.mod has replacements, which `go install` refuses, so it is built in its own folder.
.tools/consul-template: MODULE = github.com/hashicorp/consul-template@v0.25.0
.tools/consul-template:
	go mod download -C / $(MODULE)
	go build -C "$$(go env GOMODCACHE)/$(MODULE)" -o "$(abspath $@)" .

.tools/kube-apiserver:
	@command -v micromamba >/dev/null || { echo "$@ comes from conda-forge: install micromamba, or copy Kubernetes 1.34's there." >&2; exit 1; }
	mkdir -p $(@D)
	set -e; draft=$$(mktemp -d); trap 'rm -rf "$$draft"' EXIT; \
	micromamba create -q -y -p "$$draft/kubernetes" -c conda-forge --no-deps kubernetes-server=1.34.3; \
	install -m 755 "$$draft/kubernetes/bin/kube-apiserver" $@

# The shell's tests compare its jq with this one. It needs a library of its own, so the whole folder is kept.
.tools/jq-1.7:
	@command -v micromamba >/dev/null || { echo "$@ comes from conda-forge: install micromamba, or copy jq 1.7 to $@/bin." >&2; exit 1; }
	micromamba create -q -y -p "$(abspath $@)" -c conda-forge jq=1.7.1
