version: "2"

formatters:
  enable: [gofmt, gci]
  settings:
    gci:
      sections: [standard, default, localmodule]

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, forbidigo, gocritic, gosec, misspell, nolintlint, revive, unconvert, unparam, usetesting]
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    gocritic:
      disabled-checks: [argOrder]
    gosec:
      # Integer conversions: the engine mixes the library's uint64 with etcd's int64 throughout.
      excludes: [G115]
    forbidigo:
      forbid:
        - pattern: ^time\.(Now|Sleep|After|AfterFunc|Since|Until|Tick|NewTimer|NewTicker)$
          msg: the engine has only the simulated clock
    depguard:
      # Imports point down the table in docs/architecture.md.
      rules:
        engine-is-pure:
          files: ["**/engine/**", "!$test"]
          list-mode: lax
          allow: [net/url, net/netip]
          deny:
            - { pkg: os, desc: the engine does no I/O }
            - { pkg: net, desc: the engine does no I/O }
            - { pkg: sync, desc: the engine has no racing goroutines }
            - { pkg: crypto/rand, desc: randomness comes from the seed }
            - { pkg: raftarium/server, desc: imports point down }
            - { pkg: raftarium/wasm, desc: imports point down }
        real-clients-only-in-server:
          files: ["!**/server/**", "!**/tools/clients/**"]
          deny:
            - { pkg: go.etcd.io/etcd, desc: only the server talks to real clusters }
            - { pkg: github.com/hashicorp/consul, desc: only the server talks to real clusters }
            - { pkg: nhooyr.io/websocket, desc: only the server opens sockets }
        safejs-only-in-wasm:
          files: ["!**/wasm/*.go", "!**/wasm/logs/*.go"]
          deny:
            - { pkg: github.com/hack-pad/safejs, desc: only the adapter talks to JavaScript }
            - { pkg: syscall/js, desc: only the adapter talks to JavaScript }
        base:
          files: ["**/engine/trace/*.go", "**/engine/internal/{sim,bug,record,refusal,rpcerr}/*.go", "!$test"]
          list-mode: lax
          allow: [raftarium/engine/trace]
          deny: [{ pkg: raftarium, desc: imports point down }]
        evidence:
          files: ["**/engine/evidence/*.go", "!$test"]
          list-mode: lax
          allow: [raftarium/engine/trace]
          deny: [{ pkg: raftarium, desc: the page reads logs without loading the simulator }]
        machine:
          files: ["**/engine/internal/{files,machine,pki}/*.go", "!$test"]
          list-mode: lax
          allow: [raftarium/engine/internal/files, raftarium/engine/internal/refusal, raftarium/engine/internal/sim]
          deny: [{ pkg: raftarium, desc: a machine knows no product }]
        store:
          files: ["**/engine/internal/{mvcc,consuldb}/*.go", "!$test"]
          list-mode: lax
          allow: [raftarium/engine/internal/bug, raftarium/engine/internal/rpcerr]
          deny: [{ pkg: raftarium, desc: the store has no clock and knows no member }]
        auth:
          files: ["**/engine/internal/auth/*.go", "!$test"]
          list-mode: lax
          allow:
            - raftarium/engine/internal/mvcc
            - raftarium/engine/internal/password
            - raftarium/engine/internal/refusal
            - raftarium/engine/internal/rpcerr
          deny: [{ pkg: raftarium, desc: the auth store has no clock and knows no member }]
        member:
          files: ["**/engine/internal/member/*.go", "!$test"]
          list-mode: lax
          allow:
            - raftarium/engine/internal/bug
            - raftarium/engine/internal/machine
            - raftarium/engine/internal/record
            - raftarium/engine/internal/sim
            - raftarium/engine/internal/transport
            - raftarium/engine/internal/trap
            - raftarium/engine/trace
          deny: [{ pkg: raftarium, desc: a member knows no product }]
        below-member:
          files: ["**/engine/internal/{transport,trap}/*.go", "!$test"]
          list-mode: lax
          allow: [raftarium/engine/trace, raftarium/engine/internal/record, raftarium/engine/internal/sim]
          deny: [{ pkg: raftarium, desc: imports point down }]
        client:
          files: ["**/engine/internal/client/*.go", "!$test"]
          list-mode: lax
          allow:
            - raftarium/engine/internal/auth
            - raftarium/engine/internal/machine
            - raftarium/engine/internal/consuldb
            - raftarium/engine/internal/files
            - raftarium/engine/internal/mvcc
            - raftarium/engine/internal/password
            - raftarium/engine/internal/pki
            - raftarium/engine/internal/refusal
            - raftarium/engine/internal/rpcerr
            - raftarium/engine/internal/sim
          deny: [{ pkg: raftarium, desc: a client knows no member }]
        product:
          files: ["**/engine/internal/{etcd,consul}/*.go", "!$test"]
          list-mode: lax
          allow:
            - raftarium/engine/internal/consul/
            - raftarium/engine/internal/consuldb
            - raftarium/engine/internal/etcd/config
            - raftarium/engine/internal/etcd/gateway
          deny:
            - { pkg: raftarium/engine/internal/consul, desc: no product imports another }
            - { pkg: raftarium/engine/internal/etcd, desc: no product imports another }
            - { pkg: raftarium/engine/internal/check, desc: imports point down }
            - { pkg: raftarium/engine/internal/cli/, desc: imports point down }
            - { pkg: raftarium/engine/internal/console, desc: imports point down }
            - { pkg: raftarium/engine/internal/shell, desc: imports point down }
        check:
          files: ["**/engine/internal/check/*.go", "!$test"]
          list-mode: lax
          allow: [raftarium/engine/trace, raftarium/engine/internal/record, raftarium/engine/internal/sim]
          deny: [{ pkg: raftarium, desc: "checks see only events, and never the bug switches" }]
        shell:
          files: ["**/engine/internal/{shell,console}/**", "!$test"]
          list-mode: lax
          allow:
            - raftarium/engine/internal/files
            - raftarium/engine/internal/machine
            - raftarium/engine/internal/password
            - raftarium/engine/internal/record
            - raftarium/engine/internal/refusal
            - raftarium/engine/internal/shell
            - raftarium/engine/internal/sim
            - raftarium/engine/trace
          deny: [{ pkg: raftarium, desc: the shell knows no cluster }]
        still:
          files: ["**/engine/still/*.go", "!$test"]
          list-mode: lax
          allow: [raftarium/engine/trace, raftarium/engine/recording]
          deny: [{ pkg: raftarium, desc: a still is drawn from the trace alone }]
        gateway:
          files: ["**/engine/internal/etcd/gateway/*.go", "!$test"]
          list-mode: lax
          allow:
            - raftarium/engine/internal/auth
            - raftarium/engine/internal/bug
            - raftarium/engine/internal/client
            - raftarium/engine/internal/mvcc
            - raftarium/engine/internal/password
            - raftarium/engine/internal/refusal
            - raftarium/engine/internal/rpcerr
            - raftarium/engine/internal/sim
          deny: [{ pkg: raftarium, desc: the gateway is a client of its member }]
        httpapi:
          files: ["**/engine/internal/consul/httpapi/*.go", "!$test"]
          list-mode: lax
          allow:
            - raftarium/engine/internal/client
            - raftarium/engine/internal/consuldb
            - raftarium/engine/internal/machine
            - raftarium/engine/internal/pki
            - raftarium/engine/internal/refusal
            - raftarium/engine/internal/rpcerr
          deny: [{ pkg: raftarium, desc: the HTTP API is a client of its agent }]
        clients:
          files: ["**/engine/internal/cli/{certs,curl,etcdctl,consulctl,consullock,replicate,workload,session,host,systemd}/*.go", "!$test"]
          list-mode: lax
          allow:
            - raftarium/engine/internal/auth
            - raftarium/engine/internal/cli/consullock
            - raftarium/engine/internal/cli/replicate/internal
            - raftarium/engine/internal/cli/session
            - raftarium/engine/internal/client
            - raftarium/engine/internal/consul/config
            - raftarium/engine/internal/hclfile
            - raftarium/engine/internal/consuldb
            - raftarium/engine/internal/files
            - raftarium/engine/internal/machine
            - raftarium/engine/internal/mvcc
            - raftarium/engine/internal/password
            - raftarium/engine/internal/pki
            - raftarium/engine/internal/record
            - raftarium/engine/internal/refusal
            - raftarium/engine/internal/rpcerr
            - raftarium/engine/internal/shell
            - raftarium/engine/internal/sim
            - raftarium/engine/trace
          deny: [{ pkg: raftarium, desc: a client sees only the client interfaces }]
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        path-except: ^engine/
      # These errors are printed as they are, in OpenSSL's or Consul's words.
      - linters: [revive, staticcheck]
        path: ^engine/internal/(cli/certs|consul|consuldb)/
        text: error strings should not
      # A benchmark needs the real clock, and so does a test beside real Consul.
      - linters: [forbidigo]
        path: ^engine/(growth_test\.go$|internal/consul/differential/)

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
