# The real servers that the bridge's tests start. They are only unpacked, so no service runs.

REAL_PROGRAMS := $(REAL_ETCD) .tools/etcdctl .tools/etcd-3.4 .tools/etcdctl-3.4 .tools/consul .tools/jq-1.7

.PHONY: real say-skipped

real: $(REAL_PROGRAMS)

test-go test-browser: .tools/etcdctl $(REAL_ETCD) say-skipped

say-skipped:
	@for program in .tools/etcd-3.4 .tools/etcdctl-3.4 .tools/consul .tools/jq-1.7; do \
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

# The shell's tests compare its jq with this one. It needs a library of its own, so the whole folder is kept.
.tools/jq-1.7:
	@command -v micromamba >/dev/null || { echo "$@ comes from conda-forge: install micromamba, or copy jq 1.7 to $@/bin." >&2; exit 1; }
	micromamba create -q -y -p "$(abspath $@)" -c conda-forge jq=1.7.1
