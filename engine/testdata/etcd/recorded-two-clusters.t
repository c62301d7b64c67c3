# Two clusters whose members have one name, and ways to start and end a process.
# Recorded with etcd, etcdctl and etcdutl 3.7.4, without the JSON log lines of the clients.
$ c() { echo http://127.0.0.1:15${1}79; }; p() { echo http://127.0.0.1:15${1}80; }; export ETCDCTL_ENDPOINTS=$(c 1)
$ at() { echo --listen-client-urls $(c $1) --advertise-client-urls $(c $1) --listen-peer-urls $(p $1) --initial-advertise-peer-urls $(p $1); }
$ up() { for try in $(seq 30); do ETCDCTL_ENDPOINTS=$(c $1) etcdctl endpoint health >/dev/null 2>&1 && return; sleep 0.5; done; echo never; }
$ has() { file=$1; shift; for text in "$@"; do grep -q -e "$text" $file && echo "yes: $text" || echo "no: $text"; done; }
$ etcd --name a --data-dir one $(at 1) >one.log 2>&1 & A=$!
$ etcd --name a --data-dir two $(at 2) >two.log 2>&1 & B=$!
$ up 1; up 2; etcdctl put k one; ETCDCTL_ENDPOINTS=$(c 2) etcdctl put k two; ETCDCTL_ENDPOINTS=$(c 2) etcdctl member list; etcdctl member list
OK
OK
53ed5a45f428a67c, started, a, http://127.0.0.1:15280, http://127.0.0.1:15279, false
4c113d09e13ec41b, started, a, http://127.0.0.1:15180, http://127.0.0.1:15179, false
$ ETCDCTL_ENDPOINTS=$(c 1),$(c 2) etcdctl endpoint status -w json | jq '.[].Status.header.cluster_id' | sort -u | wc -l
2
$ etcdctl make-mirror --prefix k $(c 2) >/dev/null 2>&1 & M=$!
$ sleep 2; ETCDCTL_ENDPOINTS=$(c 2) etcdctl get k; kill $M; wait $M; echo $?
k
one
143
$ etcdctl member add a --peer-urls=$(p 3) >add; grep -c . add; grep ^ETCD_NAME add
5
ETCD_NAME="a"
$ etcdctl put k blocked
Error: context deadline exceeded
[1]
$ etcd --name a --data-dir three $(at 3) --initial-cluster a=$(p 1),a=$(p 3) --initial-cluster-state existing >three.log 2>&1; echo $?; has three.log 'member count is unequal'
1
no: member count is unequal
$ etcd --name b --data-dir three $(at 3) --initial-cluster a=$(p 1),b=$(p 3) >three.log 2>&1 & C=$!
$ sleep 3; has three.log 'cluster ID mismatch'; has one.log 'cluster ID mismatch'; kill $C; wait $C; echo $?; rm -r three
yes: cluster ID mismatch
yes: cluster ID mismatch
143
$ etcd --name b --data-dir three $(at 3) --initial-cluster a=$(p 1),b=$(p 3) --initial-cluster-state existing >three.log 2>&1 & C=$!
$ up 3; etcdctl member list | cut -d, -f2- | sort
 started, a, http://127.0.0.1:15180, http://127.0.0.1:15179, false
 started, b, http://127.0.0.1:15380, http://127.0.0.1:15379, false
$ kill -STOP $C; etcdctl put k paused; kill -CONT $C; up 1; kill -0 $C; echo $?
Error: context deadline exceeded
0
$ kill $A $B $C; wait; kill -0 $C 2>/dev/null; echo $?
1
$ mv one x; mv two one; mv x two; etcd --name a --data-dir one $(at 1) >one.log 2>&1 & A=$!
$ up 1; etcdctl member list; kill $A; wait $A; echo $?
53ed5a45f428a67c, started, a, http://127.0.0.1:15280, http://127.0.0.1:15179, false
143
$ nohup etcd --name z $(at 1) >z.log 2>&1 &
$ echo $! >pid; up 1; ps -p $(cat pid) >/dev/null; echo $?; pgrep -f "name z --listen-client-urls $(c 1)" | wc -l; kill $(cat pid); while kill -0 $(cat pid) 2>/dev/null; do sleep 0.1; done; echo gone
0
1
gone
$ (etcd --name z $(at 1) >z.log 2>&1 & echo $! >pid); up 1; etcdctl put a 1; kill $(cat pid); sleep 2; etcdctl get a --command-timeout 1s
OK
Error: context deadline exceeded
[1]
$ sh -c "exec etcd --name z $(at 1)" >z.log 2>&1 & Z=$!
$ up 1; kill -9 $Z; wait $Z; echo $?
137
$ etcd --name z $(at 1) 2>&1 | tee z.log >/dev/null &
$ up 1; kill %%; wait; sleep 1; etcdctl get a --command-timeout 1s
Error: context deadline exceeded
[1]
$ env ETCD_NAME=z etcd $(at 1) >z.log 2>&1 & Z=$!
$ up 1; kill -STOP $Z; etcdctl get a --command-timeout 1s; kill -CONT $Z; etcdctl get a; kill $Z; wait $Z; echo $?
Error: context deadline exceeded
a
1
143
