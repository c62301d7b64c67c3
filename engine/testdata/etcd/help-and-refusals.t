# Every command has help.
$ for c in get put del txn compaction alarm 'alarm list' 'alarm disarm' defrag endpoint 'endpoint health' \
>   'endpoint status' 'endpoint hashkv' move-leader watch version lease 'lease grant' 'lease revoke' 'lease list' \
>   'lease timetolive' 'lease keep-alive' member 'member add' 'member remove' 'member update' 'member list' \
>   'member promote' snapshot 'snapshot save' 'snapshot status' 'snapshot restore' make-mirror lock elect options
> do etcdctl $c --help | grep -q "^  etcdctl $c " || echo $c; done
# What is not modelled is refused by name.
$ etcdctl user add root; etcdctl role list --help
Error: `etcdctl user` is not supported: Raftarium does not model authentication
Error: `etcdctl role` is not supported: Raftarium does not model authentication
[4]
$ etcdctl make-mirror --dest-cacert ca.pem m2; etcdctl make-mirror --dest-user root m2
Error: --dest-cacert is not supported: Raftarium does not model TLS
Error: --dest-user is not supported: Raftarium does not model authentication
[4]
$ etcdctl member add m4 --peer-urls=unix://m4:42380
Error: unix://m4:42380 is a Unix socket, which Raftarium does not model; use http://
[1]
$ ETCDCTL_API=2 etcdctl ls
Error: ETCDCTL_API=2 is not supported: Raftarium has only the v3 API
[4]
