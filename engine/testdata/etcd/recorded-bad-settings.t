# Settings that etcd rejects, and some that it takes.
# Recorded with etcd, etcdctl and etcdutl 3.7.4, without the JSON log lines of the clients.
$ c() { echo http://127.0.0.1:13${1}79; }; p() { echo http://127.0.0.1:13${1}80; }; export ETCDCTL_ENDPOINTS=$(c 1)
$ at() { echo --listen-client-urls $(c $1) --advertise-client-urls $(c $1) --listen-peer-urls $(p $1) --initial-advertise-peer-urls $(p $1); }
$ up() { for try in $(seq 30); do ETCDCTL_ENDPOINTS=$(c $1) etcdctl endpoint health >/dev/null 2>&1 && return; sleep 0.5; done; echo never; }
$ has() { file=$1; shift; for text in "$@"; do grep -q -e "$text" $file && echo "yes: $text" || echo "no: $text"; done; }
$ try() { timeout 2 etcd --name a $(at 1) "$@" >a.log 2>&1; echo $?; rm -rf a.etcd; }
$ try --initial-cluster-state old; has a.log 'invalid value "old" for flag -initial-cluster-state' 'valid values'
2
yes: invalid value "old" for flag -initial-cluster-state
no: valid values
$ try --initial-cluster a; has a.log 'error setting up initial cluster' 'URL scheme must be http'
1
yes: error setting up initial cluster
yes: URL scheme must be http
$ try --initial-cluster a=127.0.0.1:13180; has a.log 'error setting up initial cluster' 'first path segment in URL cannot contain colon'
1
yes: error setting up initial cluster
yes: first path segment in URL cannot contain colon
$ try --initial-cluster a=$(p 1),b=$(p 1); has a.log 'member exists with identical ID' 'duplicate url'
1
no: member exists with identical ID
yes: duplicate url
$ try --initial-cluster a=$(p 1),a=$(p 2); has a.log 'but missing from --initial-advertise-peer-urls'
1
yes: but missing from --initial-advertise-peer-urls
$ try --initial-cluster a=$(p 1),; has a.log 'error setting up initial cluster'
124
no: error setting up initial cluster
$ try --initial-cluster "a=$(p 1), b=$(p 2)"; has a.log 'starting local member'
124
yes: starting local member
$ try --initial-cluster default=$(p 1); has a.log "couldn't find local name" 'forgot to set' 'failed to start'
1
yes: couldn't find local name
no: forgot to set
no: failed to start
$ try --initial-cluster-state existing; has a.log 'cannot fetch cluster info' 'discovery failed'
1
yes: cannot fetch cluster info
yes: discovery failed
$ try --listen-client-urls $(p 1); has a.log 'address already in use' 'discovery failed' 'failed to start etcd' 'closing etcd server'
1
yes: address already in use
yes: discovery failed
no: failed to start etcd
yes: closing etcd server
$ try --listen-client-urls $(c 1)/; has a.log 'URL must not contain a path'
2
yes: URL must not contain a path
$ try --listen-client-urls http://127.0.0.1; has a.log 'does not have the form'
2
yes: does not have the form
$ try --listen-client-urls https://127.0.0.1:13179; has a.log 'must be provided for client url'
1
yes: must be provided for client url
$ try --cert-file no.pem --key-file no.key --listen-client-urls https://127.0.0.1:13179; has a.log 'no such file or directory'
1
yes: no such file or directory
$ try --log-level loud; has a.log 'unrecognized level' panic
2
yes: unrecognized level
yes: panic
$ try --log-level warn; has a.log '"level":"info"' '"level":"warn"'
124
no: "level":"info"
yes: "level":"warn"
$ try --log-outputs out.log; has a.log 'ready to serve'; has out.log 'ready to serve'
124
no: ready to serve
yes: ready to serve
$ try --log-outputs default,out.log; has a.log 'multi logoutput'
1
yes: multi logoutput
$ try --logger capnslog; has a.log capnslog
1
yes: capnslog
$ try --enable-v2; has a.log 'not defined'
2
yes: not defined
$ try --quota-backend-bytes 8G; has a.log 'invalid value "8G" for flag -quota-backend-bytes: parse error'
2
yes: invalid value "8G" for flag -quota-backend-bytes: parse error
$ try --quota-backend-bytes 10000000000; has a.log 'quota exceeds the maximum value'
124
yes: quota exceeds the maximum value
$ try --auto-compaction-retention 1d; has a.log 'unknown unit'
1
yes: unknown unit
$ try --force-new-cluster true; has a.log 'is not a valid flag' "'true' is not"
1
yes: is not a valid flag
no: 'true' is not
$ try --election-timeout 1s; has a.log 'parse error'
2
yes: parse error
$ try --tls-min-version TLS1.1; has a.log 'unexpected TLS version'
1
yes: unexpected TLS version
$ try --tls-min-version TLS1.3 --tls-max-version TLS1.2; has a.log 'is greater than max version'
1
yes: is greater than max version
$ try --cipher-suites FOO; has a.log 'unexpected TLS cipher suite'
1
yes: unexpected TLS cipher suite
$ try --v2-deprecation bogus; has a.log 'invalid value'
2
yes: invalid value
$ try --metrics bogus
124
$ try --backend-bbolt-freelist-type bogus
124
$ try --enable-log-rotation; has a.log 'log-outputs requires a single file path'
1
yes: log-outputs requires a single file path
$ try --max-learners 0
124
$ try --listen-client-http-urls $(c 1); has a.log 'address already in use'
1
no: address already in use
$ try --data-dir; has a.log 'flag needs an argument'
2
yes: flag needs an argument
$ (export ETCD_DATADIR=x ETCD_SNAPSHOT_COUNT=ten; try); has a.log 'invalid value' 'unrecognized environment variable'
1
yes: invalid value
yes: unrecognized environment variable
$ (export ETCD_VERSION=v3.5.0; try); has a.log 'invalid value' 'unrecognized environment variable' 'ready to serve'
124
no: invalid value
no: unrecognized environment variable
yes: ready to serve
$ (export ETCD_VER=v3.5.0 ETCD_DATA_DIR=; try); has a.log 'unrecognized environment variable' 'recognized and used environment variable' "'data-dir' was empty; using default"
124
yes: unrecognized environment variable
no: recognized and used environment variable
yes: 'data-dir' was empty; using default
$ (export ETCD_SNAPSHOT_COUNT=10; try); has a.log 'recognized and used environment variable'
124
yes: recognized and used environment variable
$ printf 'name: a\nlisten-client-urls: %s\nadvertise-client-urls: %s\nlisten-peer-urls: %s\ninitial-advertise-peer-urls: %s\n' $(c 1) $(c 1) $(p 1) $(p 1) >base.yml
$ with() { (cat base.yml; echo "$1") >c.yml; timeout 2 etcd --config-file c.yml >a.log 2>&1; echo $?; ls -d *.etcd; rm -rf *.etcd; }
$ with 'data_dir: x'; has a.log 'loaded server configuration, other configuration command line flags and environment variables will be ignored if provided' 'ready to serve'
124
a.etcd
yes: loaded server configuration, other configuration command line flags and environment variables will be ignored if provided
yes: ready to serve
$ with 'auto-compaction-retention: 1'
1
ls: cannot access '*.etcd': No such file or directory
$ with 'heartbeat-interval: "100"'
1
ls: cannot access '*.etcd': No such file or directory
$ with 'log-outputs: stderr'
1
ls: cannot access '*.etcd': No such file or directory
$ with 'log-outputs: [stderr]'
124
a.etcd
$ with 'name: b'
124
b.etcd
$ with 'initial-cluster-state: Existing'
1
ls: cannot access '*.etcd': No such file or directory
$ with 'cors: "*"'
124
a.etcd
$ with 'enable-pprof: yes'
124
a.etcd
$ with 'feature-gates: InitialCorruptCheck=true'
124
a.etcd
$ try --initial-advertise-peer-urls http://localhost:13180 --initial-cluster a=$(p 1); has a.log 'but missing from --initial-advertise-peer-urls'
1
yes: but missing from --initial-advertise-peer-urls
$ etcd --name a $(at 1) --auto-tls --listen-client-urls https://127.0.0.1:13179,$(c 1) >a.log 2>&1 & P=$!
$ up 1; etcdctl put a 1; curl -sk https://127.0.0.1:13179/health; echo
OK
{"health":"true","reason":""}
$ ps -p $P -o comm=; ps -p $P -o pid,comm | head -1; ps -p $P --no-headers | wc -l; kill $P; wait $P; ps -p $P; echo $?
etcd
*PID COMMAND (glob)
1
*PID TTY          TIME CMD (glob)
1
