# Three members: a learner, a new peer URL, a removal and a forced restart.
# Recorded with etcd, etcdctl and etcdutl 3.7.4, without the JSON log lines of the clients.
$ c() { echo http://127.0.0.1:14${1}79; }; p() { echo http://127.0.0.1:14${1}80; }; export ETCDCTL_ENDPOINTS=$(c 1)
$ at() { echo --listen-client-urls $(c $1) --advertise-client-urls $(c $1) --listen-peer-urls $(p $1) --initial-advertise-peer-urls $(p $1); }
$ up() { for try in $(seq 30); do ETCDCTL_ENDPOINTS=$(c $1) etcdctl endpoint health >/dev/null 2>&1 && return; sleep 0.5; done; echo never; }
$ has() { file=$1; shift; for text in "$@"; do grep -q -e "$text" $file && echo "yes: $text" || echo "no: $text"; done; }
$ L=n1=$(p 1),n2=$(p 2),n3=$(p 3); go() { n=$1; shift; etcd --name n$n $(at $n) --initial-cluster $L "$@" >n$n.log 2>&1 & PID[$n]=$!; }; halt() { kill ${PID[$1]}; wait ${PID[$1]}; echo $?; }; id() { etcdctl member list | grep $(p $1) | cut -d, -f1; }; unset ETCDCTL_ENDPOINTS
$ go 1; sleep 9; has n1.log 'failed to publish local member to cluster through raft' 'prober detected unhealthy status' 'connection refused' 'is starting a new election' 'became pre-candidate' 'starting remote peer' 'added remote peer' 'failed to get cluster response' 'ready to serve'
yes: failed to publish local member to cluster through raft
yes: prober detected unhealthy status
yes: connection refused
yes: is starting a new election
yes: became pre-candidate
yes: starting remote peer
yes: added remote peer
no: failed to get cluster response
no: ready to serve
$ curl -s -m 2 $(c 1)/health; echo $?; curl -s -m 2 $(p 1)/members | jq -c '.[]|[.name,.peerURLs]'
28
["n2",["http://127.0.0.1:14280"]]
["n1",["http://127.0.0.1:14180"]]
["n3",["http://127.0.0.1:14380"]]
$ go 2; go 3; up 1; up 2; up 3; export ETCDCTL_ENDPOINTS=$(c 1); lead() { to=$(id $1); ETCDCTL_ENDPOINTS=$(c 1),$(c 2),$(c 3) etcdctl move-leader $to >/dev/null; }; lead 2; sleep 1
$ has n1.log 'peer became active' 'established TCP streaming connection with remote peer'
yes: peer became active
yes: established TCP streaming connection with remote peer
$ etcdctl endpoint status --cluster -w json | jq -c 'sort_by(.Endpoint)[] | [.Endpoint, .Status.leader == .Status.header.member_id, .Status.version, .Status.storageVersion]'
["http://127.0.0.1:14179",false,"3.7.4","3.7.0"]
["http://127.0.0.1:14279",true,"3.7.4","3.7.0"]
["http://127.0.0.1:14379",false,"3.7.4","3.7.0"]
$ halt 2; has n2.log 'leadership transfer starting' 'leadership transfer finished' 'stopped remote peer' 'stopping remote peer'; sleep 1; has n1.log 'lost TCP streaming connection with remote peer' 'peer became inactive'
143
yes: leadership transfer starting
yes: leadership transfer finished
yes: stopped remote peer
yes: stopping remote peer
yes: lost TCP streaming connection with remote peer
yes: peer became inactive
$ etcdctl endpoint health --cluster 2>&1 | cut -d: -f1-4 | sort
Error: unhealthy cluster
http://127.0.0.1:14179 is healthy: successfully committed proposal
http://127.0.0.1:14279 is unhealthy: failed to commit proposal
http://127.0.0.1:14379 is healthy: successfully committed proposal
$ etcdctl member add n4 --peer-urls=$(p 4)
Error: etcdserver: unhealthy cluster
[1]
$ go 2; up 2; lead 1; halt 3; has n3.log 'skipped leadership transfer; local server is not leader'; go 3; up 3; sleep 6
143
yes: skipped leadership transfer; local server is not leader
$ etcdctl member add n4 --learner --peer-urls=$(p 4) | grep -c .; etcdctl member add n5 --learner --peer-urls=$(p 5)
5
Error: etcdserver: too many learner members in cluster
[1]
$ etcdctl member promote $(id 4)
Error: etcdserver: can only promote a learner member which is in sync with leader
[1]
$ go 4 --initial-cluster $L,n4=$(p 4) --initial-cluster-state existing; until etcdctl member list | grep -q n4; do sleep 0.5; done; sleep 1
$ ETCDCTL_ENDPOINTS=$(c 4) etcdctl put a 1
Error: etcdserver: rpc not supported for learner
[1]
$ ETCDCTL_ENDPOINTS=$(c 4) etcdctl get a --consistency=s
$ ETCDCTL_ENDPOINTS=$(c 4) etcdctl member list
Error: etcdserver: rpc not supported for learner
[1]
$ ETCDCTL_ENDPOINTS=$(c 4) etcdctl endpoint health 2>&1 | cut -c1-150
http://127.0.0.1:14479 is unhealthy: failed to commit proposal: etcdserver: rpc not supported for learner
Error: unhealthy cluster
$ curl -s $(c 4)/health; echo; curl -s $(c 4)/readyz | sort; curl -s $(c 4)/metrics | grep '^etcd_server_is_learner'
{"health":"true","reason":""}

[+]data_corruption ok
[+]linearizable_read ok
[+]serializable_read ok
[-]non_learner failed: not supported for learner
etcd_server_is_learner 1
$ etcdctl move-leader $(id 4)
Error: etcdserver: bad leader transferee
[1]
$ until etcdctl member promote $(id 4) >/dev/null 2>&1; do sleep 1; done; has n1.log 'added member' 'promote member' 'applied a configuration change through raft' 'rejecting member add request'
yes: added member
yes: promote member
yes: applied a configuration change through raft
yes: rejecting member add request
$ sleep 6; etcdctl member remove $(id 4) >/dev/null; wait ${PID[4]}; echo $?; has n4.log 'the member has been permanently removed from the cluster' 'data-dir used by this member must be removed' 'server error'; has n1.log 'removed member' 'removed remote peer'
0
yes: the member has been permanently removed from the cluster
yes: data-dir used by this member must be removed
yes: server error
yes: removed member
yes: removed remote peer
# The real status is 0 or 1, by a race.
$ go 4; wait ${PID[4]}; echo $?; has n4.log 'the member has been permanently removed from the cluster' 'data-dir used by this member must be removed'
* (glob)
yes: the member has been permanently removed from the cluster
yes: data-dir used by this member must be removed
$ etcdctl member update $(id 3) --peer-urls=$(p 5) | cut -c1-6; halt 3; etcd --name n3 $(at 5) >n3.log 2>&1 & PID[3]=$!
Member
143
$ up 5; etcdctl member list
2698fe55df9c86dd, started, n2, http://127.0.0.1:14280, http://127.0.0.1:14279, false
4e28aeef16f4bc17, started, n1, http://127.0.0.1:14180, http://127.0.0.1:14179, false
6183134728c20dcd, started, n3, http://127.0.0.1:14580, http://127.0.0.1:14579, false
$ halt 3; halt 2; sleep 4; etcdctl get a --consistency=s; curl -s $(c 1)/health; echo; curl -s "$(c 1)/health?serializable=true"; echo; curl -s $(c 1)/livez; has n1.log 'stepped down to follower since quorum is not active' 'lost leader' 'serving /health false; no leader'
143
143
{"health":"false","reason":"RAFT NO LEADER"}

{"health":"true","reason":""}
ok
yes: stepped down to follower since quorum is not active
yes: lost leader
yes: serving /health false; no leader
$ etcdctl member list
Error: context deadline exceeded
[1]
$ halt 1; go 1 --force-new-cluster; up 1; etcdctl member list; has n1.log 'forcing restart member' 'removed member'
143
4e28aeef16f4bc17, started, n1, http://127.0.0.1:14180, http://127.0.0.1:14179, false
yes: forcing restart member
yes: removed member
$ go 2; sleep 4; jobs -r | wc -l; has n2.log 'permanently removed'; halt 1
1
yes: permanently removed
143
