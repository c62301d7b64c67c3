# An empty list of endpoints is not the default one.
$ etcdctl --endpoints= put a 1
Error: etcdclient: no available endpoints
[2]
$ etcdctl --endpoints= endpoint status; etcdctl --endpoints= endpoint health -w json
null
$ etcdctl --endpoints= endpoint status --cluster
Error: etcdclient: no available endpoints
[1]
$ etcdctl --endpoints= snapshot save b.db
Error: snapshot must be requested to one selected node, not multiple []
[5]
$ etcdctl --endpoints=' m1 , m2,' put a 1
OK
# Of several endpoints any may serve, so listing them all does not avoid one that is cut off.
$ sim elect m1; sim isolate m3; etcdctl put a 2
OK
$ for i in {1..60}; do etcdctl --endpoints=m1,m2,m3 get a --consistency=s --print-value-only; done | sort -u
1
2
# One that is down is passed over.
$ sim crash m3; for i in {1..20}; do etcdctl --endpoints=m3,m2,m1 get a --print-value-only; done | sort -u
2
$ etcdctl member add m4 http://127.0.0.1:42380
Error: too many arguments, did you mean --peer-urls=http://127.0.0.1:42380
[128]
