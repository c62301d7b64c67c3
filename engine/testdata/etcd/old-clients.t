# What the comparison with the real clients leaves out: the widths of columns, alarms, a lost quorum and TLS.
$ sim cluster etcd --quota-backend-bytes 100000; sim use etcdctl 3.5.21; etcdctl version; etcdctl member list -w table
$ head -c 200000 /dev/zero | etcdctl put a; etcdctl alarm list | sed 's/$/|/'; etcdctl endpoint health
$ etcdctl endpoint status -w table | cut -d'|' -f11 -s
$ etcdctl member add m4 --learner --peer-urls http://127.0.0.1:42380 >/dev/null 2>&1; sim use etcdctl 3.4; etcdctl endpoint health 2>&1 >/dev/null | cut -d: -f2
$ etcdutl version
$ sim crash m2; sim crash m3; etcdctl member list | grep -c m2; sim use etcdctl 3.5; etcdctl member list
$ sim use etcdctl 3.3
# Before 3.6, --insecure-skip-tls-verify by itself does nothing.
$ etcd --auto-tls --listen-peer-urls http://127.0.0.1:7380 --listen-client-urls https://127.0.0.1:7379 --advertise-client-urls https://127.0.0.1:7379 2>/dev/null &
$ sleep 3; export ETCDCTL_ENDPOINTS=https://127.0.0.1:7379 ETCDCTL_INSECURE_SKIP_TLS_VERIFY=true
$ etcdctl put a 1; etcdctl put a 1 --insecure-transport=false; sim use etcdctl 3.6; etcdctl put a 1
