# A configuration file, with the sections for TLS, empty values and keys that etcd does not know.
$ cat >etcd.yaml <<EOF
> name: 'one'
> data-dir:
> colour: red
> heartbeat-interval: 50
> election-timeout: 500
> max-txn-ops: 1
> auto-compaction-retention: "1"
> watch-progress-notify-interval: 1000000000
> listen-client-urls: https://localhost:2379
> advertise-client-urls: https://localhost:2379
> log-outputs: [stderr, copy.log]
> discovery-srv:
> client-transport-security:
>   cert-file:
>   auto-tls: true
> EOF
$ ETCD_CONFIG_FILE=etcd.yaml ETCD_NAME=ignored etcd 2>log & sleep 2; ls one.etcd/fixtures/client; grep -c 'securely' log copy.log
cert.pem
key.pem
log:1
copy.log:1
$ printf '\nput a 1\nput b 2\n\n\n' | etcdctl --endpoints=https://localhost:2379 --insecure-skip-tls-verify txn; kill $!; wait
Error: etcdserver: too many operations in txn request
# What would change the outcome and is not modelled is refused by name, and the rest is accepted.
$ etcd --discovery-srv example.com; etcd --feature-gates LeaseCheckpoint=true; ETCD_AUTH_TOKEN=jwt,x etcd 2>&1 | tail -1; etcd grpc-proxy start
etcd: --discovery-srv is not supported: Raftarium does not model discovery; list the members with --initial-cluster
etcd: the feature gate LeaseCheckpoint is not supported: Raftarium does not model lease checkpoints
etcd: --auth-token is not supported: Raftarium does not model tokens other than simple ones
etcd: `etcd grpc-proxy` is not supported: Raftarium does not model proxies
[1]
$ timeout 2 etcd --max-wals 9 --metrics extensive --enable-pprof --auth-token simple --log-level error; echo $?
124
$ printf 'a: %300s\n' | tr ' ' '[' >deep.yaml; etcd --config-file deep.yaml
etcd: deep.yaml is over the limit of 64 KiB, or of 200 brackets or levels
[1]
# Each release has its own flags.
$ etcd --experimental-initial-corrupt-check 2>&1 | head -1
flag provided but not defined: -experimental-initial-corrupt-check
$ sim use etcd 3.5; etcd --version | head -1; timeout 2 etcd --experimental-initial-corrupt-check --enable-v2=false 2>&1 | grep -c 'corruption checking passed'
etcd Version: 3.5.37
1
$ etcd --feature-gates a=true 2>&1 | head -1; etcd --enable-v2
flag provided but not defined: -feature-gates
etcd: --enable-v2 is not supported: Raftarium does not model the v2 API
[1]
