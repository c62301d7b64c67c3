# A restore makes a new cluster, without the writes made after the backup.
$ etcdctl put kept 1; etcdctl snapshot save backup.db; etcdctl put later 1
OK
Snapshot saved at backup.db
Server version 3.7.0
OK
$ etcdutl snapshot status backup.db
*, 2, 1, *, 3.7.0 (glob)
$ sim stop m1 m2 m3; etcdutl snapshot restore backup.db --name m1 --data-dir /data/m1
Error: data-dir "/data/m1" not empty or could not be read
[1]
$ rm -r /data/m1 /data/m2 /data/m3
$ peers=m1=http://127.0.0.1:2380,m2=http://127.0.0.1:22380,m3=http://127.0.0.1:32380
$ for m in m1 m2 m3; do etcdutl snapshot restore backup.db --name $m --data-dir /data/$m --initial-cluster $peers; done
$ sim start m1 m2 m3; sleep 5; etcdctl --endpoints=m3 get '' --prefix
kept
1
$ etcdctl put next 1 -w fields | grep Revision
"Revision" : 3
$ sim crash m1 m2 m3; sim start m1 m2 m3; sleep 8; etcdctl endpoint hashkv --cluster | cut -d, -f2- | sort -u
 *, 3 (glob)
# Revisions went backwards. Bumping them, and marking the past compacted, makes watchers notice.
$ sim wipe m1 m2 m3
$ etcdutl snapshot restore backup.db --name m1 --data-dir /data/m1 --bump-revision 1000
Error: --mark-compacted required if --revision-bump > 0
[128]
$ etcdutl snapshot restore backup.db --name m1 --data-dir /data/m1 --bump-revision 1000 --mark-compacted
$ sim start m1; sleep 3; etcdctl put next 2 -w fields | grep Revision
"Revision" : 1003
$ etcdctl watch next --rev=4
watch was canceled (etcdserver: mvcc: required revision has been compacted)
Error: watch is canceled by the server
[5]
# The restored member grows back into a cluster.
$ etcdctl member add m2 --peer-urls=http://127.0.0.1:22380 | head -1
Member * added to cluster * (glob)
$ sim start m2; sleep 8; etcdctl --endpoints=m2 get '' --prefix
kept
1
next
2
$ etcdctl endpoint hashkv --cluster | cut -d, -f2- | sort -u
 *, 1003 (glob)
$ sim check
broken: durability: the acknowledged write `put later` (entry *) is lost: no disk holds it, * (glob)
broken: durability: the acknowledged write `put next` (entry *) is lost: no disk holds it, * (glob)
[1]
