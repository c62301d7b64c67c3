# A member that catches up by snapshot, and then comes back with an old copy of its folder.
# Recorded with etcd, etcdctl and etcdutl 3.7.4, without the JSON log lines of the clients.
$ c() { echo http://127.0.0.1:17${1}79; }; p() { echo http://127.0.0.1:17${1}80; }; export ETCDCTL_ENDPOINTS=$(c 1)
$ at() { echo --listen-client-urls $(c $1) --advertise-client-urls $(c $1) --listen-peer-urls $(p $1) --initial-advertise-peer-urls $(p $1); }
$ up() { for try in $(seq 30); do ETCDCTL_ENDPOINTS=$(c $1) etcdctl endpoint health >/dev/null 2>&1 && return; sleep 0.5; done; echo never; }
$ has() { file=$1; shift; for text in "$@"; do grep -q -e "$text" $file && echo "yes: $text" || echo "no: $text"; done; }
$ L=n1=$(p 1),n2=$(p 2),n3=$(p 3); go() { n=$1; shift; etcd --name n$n $(at $n) --initial-cluster $L "$@" >n$n.log 2>&1 & PID[$n]=$!; }; halt() { kill ${PID[$1]}; wait ${PID[$1]}; echo $?; }; id() { etcdctl member list | grep $(p $1) | cut -d, -f1; }; on() { n=$1; shift; ETCDCTL_ENDPOINTS=$(c $n) etcdctl "$@"; }; lead() { to=$(id $1); ETCDCTL_ENDPOINTS=$(c 1),$(c 2),$(c 3) etcdctl move-leader $to >/dev/null; }
$ for i in 1 2 3; do go $i --snapshot-count 10 --snapshot-catchup-entries 2; done; up 1; up 2; up 3; lead 1; etcdctl put k 1
OK
$ halt 3; cp -a n3.etcd old; for i in $(seq 120); do etcdctl put k $i; done >/dev/null; go 3; up 3; on 3 get k
143
k
120
$ has n3.log 'applying snapshot' 'applied snapshot' 'receiving database snapshot' 'received and saved database snapshot' 'restored mvcc store' 'restored snapshot'; has n1.log 'sending database snapshot' 'sent database snapshot' 'sending merged snapshot'; ls n3.etcd/member/snap | grep -c 'snap$'
yes: applying snapshot
yes: applied snapshot
yes: receiving database snapshot
yes: received and saved database snapshot
yes: restored mvcc store
yes: restored snapshot
yes: sending database snapshot
yes: sent database snapshot
yes: sending merged snapshot
2
$ sleep 1; halt 3; mv n3.etcd new; mv old n3.etcd; go 3; wait ${PID[3]}; echo $?; has n3.log 'is out of range'
143
2
yes: is out of range
$ rm -r n3.etcd; mv new n3.etcd; go 3; up 3; ETCDCTL_ENDPOINTS=$(c 1),$(c 2),$(c 3) etcdctl endpoint hashkv -w json | jq '.[].HashKV.hash' | uniq | wc -l
1
$ sleep 6; etcdctl member remove $(id 1) | cut -c1-6; wait ${PID[1]}; echo $?; up 2; on 2 member list
Member
0
257bbc42c1229c37, started, n2, http://127.0.0.1:17280, http://127.0.0.1:17279, false
866b232794587293, started, n3, http://127.0.0.1:17380, http://127.0.0.1:17379, false
$ halt 2; halt 3 
143
143
