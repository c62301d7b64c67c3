# A peer refuses a removed ID even before it serves clients. Otherwise a wiped member would come back with a
# vote and no memory, and could help a stale peer to lead.
$ sim cluster etcd; sleep 6
$ etcdctl member add m4 --peer-urls=http://127.0.0.1:42380 >/dev/null; sim start m4; sleep 6
$ etcdctl member remove $(etcdctl member list | grep m4 | cut -d, -f1) >/dev/null; sim wipe m4; sleep 1
$ sim crash m1 m2 m3; sim start m1 m4
sim start: m4 did not start: error validating peerURLs: member count is unequal; m4 is not a member until `etcdctl member add` adds it
[1]
