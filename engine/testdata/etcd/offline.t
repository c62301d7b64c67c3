# etcdutl works on the database of a member that is down.
$ sim cluster etcd; for n in 1 2 3 4; do head -c 500000 /dev/zero | etcdctl put big; done >/dev/null; etcdctl compact 5; sleep 1
$ large() { etcdctl endpoint status --endpoints=$1 -w json | jq '.[0].Status | .dbSize > 2 * .dbSizeInUse'; }
$ large m2; etcdctl endpoint hashkv --endpoints=m2 -w json | jq -r '.[0].HashKV.hash' >live
$ etcdutl defrag --data-dir /data/m2; echo $?; etcdutl hashkv /data/m2/member/snap/db --timeout 1s
$ sim stop m2; cp -r /data/m2 copy; etcdutl hashkv /data/m2/member/snap/db | sed "s/^$(cat live),/same,/"
$ etcdutl defrag --data-dir copy; [ $(wc -c <live) -gt 1 ] && ls -l copy/member/snap/db /data/m2/member/snap/db | awk '{print $NF, ($5 > 1000000)}'
$ etcdutl defrag --data-dir /data/m2; sim start m2; sleep 3; large m2; large m3
$ etcdutl defrag; etcdutl hashkv; etcdutl hashkv copy/member/snap/db --rev 2; etcdutl version
# Before 3.7 it waits for as long as the member runs.
$ sim use etcdctl 3.6; etcdutl defrag --data-dir /data/m3 & sleep 30; sim stop m3; wait $!; sim start m3; sleep 3; large m3
$ sim check
