# etcdutl works on the database of a member that is down.
$ sim cluster etcd; for n in 1 2 3 4; do head -c 500000 /dev/zero | etcdctl put big; done >/dev/null; etcdctl compact 5; sleep 1
compacted revision 5
$ large() { etcdctl endpoint status --endpoints=$1 -w json | jq '.[0].Status | .dbSize > 2 * .dbSizeInUse'; }
$ large m2; etcdctl endpoint hashkv --endpoints=m2 -w json | jq -r '.[0].HashKV.hash' >live
true
$ etcdutl defrag --data-dir /data/m2; echo $?; etcdutl hashkv /data/m2/member/snap/db --timeout 1s
panic: failed to open database
2
panic: failed to open database
[2]
$ sim stop m2; cp -r /data/m2 copy; etcdutl hashkv /data/m2/member/snap/db | sed "s/^$(cat live),/same,/"
same, 5, 5
$ etcdutl defrag --data-dir copy; ls -l copy/member/snap/db /data/m2/member/snap/db | awk '{print $NF, ($5 > 1000000)}'
/data/m2/member/snap/db 1
copy/member/snap/db 0
$ etcdutl defrag --data-dir /data/m2; sim start m2; sleep 3; large m2; large m3
false
true
$ etcdutl defrag; etcdutl hashkv; etcdutl hashkv copy/member/snap/db --rev 2; etcdutl version
Error: required flag(s) "data-dir" not set
Error: accepts 1 arg(s), received 0
Error: mvcc: required revision has been compacted
etcdutl version: 3.7.4
API version: 3.7
# Before 3.7 it waits for as long as the member runs.
$ sim use etcdctl 3.6; etcdutl defrag --data-dir /data/m3 & sleep 30; sim stop m3; wait $!; sim start m3; sleep 3; large m3
waiting for etcd to close and release its lock on "/data/m3/member/snap/db". To defrag a running etcd instance, use `etcdctl defrag` instead.
false
$ sim check
ok
