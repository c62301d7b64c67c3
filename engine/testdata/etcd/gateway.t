# The parts of the gateway that need several clients, several members or a fault.
$ sim cluster etcd; sim elect m1; sleep 6; U=127.0.0.1:2379/v3
$ post() { curl -s -m 9 $1 -d "$2" "${@:3}" | jq -c 'del(.header, .result.header)'; }
# One body may carry several requests for a watch stream.
$ etcdctl put a 1; etcdctl del a
OK
1
$ W='{"create_request":{"key":"YQ==","start_revision":1,"watch_id":7,"filters":["NOPUT"],"prev_kv":true}}'
$ post $U/watch "$W $W"; post $U/watch '{"create_request":{"key":"YQ=="}} {"cancel_request":{}}'
{"result":{"watch_id":"7","created":true}}
{"result":{"watch_id":"-1","created":true,"canceled":true,"cancel_reason":"mvcc: duplicate watch ID provided on the WatchStream"}}
{"result":{"watch_id":"7","events":[{"type":"DELETE","kv":{"key":"YQ==","mod_revision":"3"},"prev_kv":{"key":"YQ==","create_revision":"2","mod_revision":"2","version":"1","value":"MQ=="}}]}}
{"result":{"created":true}}
{"result":{"canceled":true}}
$ post $U/watch '{"create_request":{"key":"YQ=="}} {"progress_request":{}}'
{"result":{"created":true}}
{"result":{"watch_id":"-1"}}
$ V=$(head -c 900000 /dev/zero | base64 -w0); for i in 1 2 3; do post $U/kv/put '{"key":"eQ==","value":"'$V'"}'; done
{}
{}
{}
$ post $U/watch '{"create_request":{"key":"eQ==","start_revision":1,"fragment":true}}' | jq -c '.result | [.fragment, (.events | length)]'
[null,0]
[true,2]
[null,1]
$ post $U/kv/put '{"key":"eQ==","value":"'$V$V'"}'; post $U/kv/put '{"key":"eQ==","value":"'$V$V$V'"}'
{"code":3,"message":"etcdserver: request is too large"}
{"code":8,"message":"grpc: received message larger than max (2700008 vs. 2097152)"}
# A waiter that hangs up leaves the queue of a lock. One that waits gets the lock when it is given up.
$ for id in 1 2; do post $U/lease/grant '{"TTL":600,"ID":'$id'}'; done; post $U/lock/lock '{"name":"bA==","lease":1}'
{"ID":"1","TTL":"600"}
{"ID":"2","TTL":"600"}
{"key":"bC8x"}
$ post $U/lock/lock '{"name":"bA==","lease":2}'; sleep 1; etcdctl get l/ --prefix --keys-only
l/1
$ post $U/lock/lock '{"name":"bA==","lease":2}' >got & sleep 1; wc -l <got; post $U/lock/unlock '{"key":"bC8x"}'; wait $!; cat got
0
{}
{"key":"bC8y"}
# An observer sees each leader, and each value that it proclaims.
$ post $U/election/observe '{"name":"ZQ=="}' >seen & sleep 1; post $U/election/campaign '{"name":"ZQ==","lease":1,"value":"MQ=="}'
{"leader":{"name":"ZQ==","key":"ZS8x","rev":"12","lease":"1"}}
$ post $U/election/campaign '{"name":"ZQ==","lease":2,"value":"Mg=="}' >got & sleep 1
$ post $U/election/campaign '{"name":"ZQ==","lease":1,"value":"Mw=="}'; sleep 1; etcdctl lease revoke 1; wait; cat got; jq -r '.result.kv.value | @base64d' seen
{"leader":{"name":"ZQ==","key":"ZS8x","rev":"12","lease":"1"}}
lease 0000000000000001 revoked
{"leader":{"name":"ZQ==","key":"ZS8y","rev":"13","lease":"2"}}
1
3
2
# A learner serves probes and little else.
$ ID=$(curl -s $U/cluster/member/add -d '{"peerURLs":["http://127.0.0.1:42380"],"isLearner":true}' | jq -r .member.ID)
$ etcd --name m4 --initial-cluster-state existing --listen-peer-urls http://127.0.0.1:42380 --initial-advertise-peer-urls http://127.0.0.1:42380 \
>   --initial-cluster m1=http://127.0.0.1:2380,m2=http://127.0.0.1:22380,m3=http://127.0.0.1:32380,m4=http://127.0.0.1:42380 \
>   --listen-client-urls http://127.0.0.1:42379 --advertise-client-urls http://127.0.0.1:42379 \
>   --listen-client-http-urls http://127.0.0.1:42378 --listen-metrics-urls http://127.0.0.1:42381 >log 2>&1 &
$ sleep 3; L=127.0.0.1:42378; curl -s $L/health; echo; curl -s $L/readyz; post $L/v3/kv/put '{"key":"YQ=="}'; post $L/v3/watch '{}'; post $L/v3/lock/lock '{}'
{"health":"true","reason":""}
[+]data_corruption ok
[+]serializable_read ok
[+]linearizable_read ok
[-]non_learner failed: not supported for learner

{"code":9,"message":"etcdserver: rpc not supported for learner"}
{"error":{"code":9,"message":"etcdserver: rpc not supported for learner"}}
{"code":9,"message":"etcdserver: rpc not supported for learner"}
# Each port has its own pages.
$ curl 127.0.0.1:42379/health; for p in 42381/livez 42381/version 42380/health; do curl -s 127.0.0.1:$p; done; curl -s 127.0.0.1:42380/members | jq length
curl: (1) Received HTTP/0.9 when not allowed
ok
404 page not found
404 page not found
4
$ post $U/cluster/member/promote '{"ID":"'$ID'"}' | jq '[.members[].isLearner] | any'; curl -s $L/readyz
false
ok
$ sleep 6; post $U/cluster/member/remove '{"ID":"'$ID'"}' | jq '.members | length'
3
$ post $U/maintenance/transfer-leadership '{"targetID":"11417610130673999598"}'; curl -s m2:22379/metrics | grep '^etcd_server_is_leader'
{}
etcd_server_is_leader 1
# With no leader, each kind of request ends in its own way.
$ sim crash m2 m3; sleep 4; post $U/kv/put '{"key":"YQ=="}'; post $U/lease/timetolive '{"ID":2}'; post $U/lease/keepalive '{"ID":2}'
{"code":4,"message":"context deadline exceeded"}
{"code":14,"message":"etcdserver: no leader"}
{"error":{"code":14,"message":"etcdserver: no leader"}}
$ post $U/cluster/member/list '{"linearizable":true}'; post $U/lock/lock '{"lease":2}'; post $U/kv/range '{}' -H 'Grpc-Metadata-hasleader: true'
{"code":14,"message":"etcdserver: request timed out"}
{"code":4,"message":"context deadline exceeded"}
{"code":14,"message":"etcdserver: no leader"}
# A member that has had no quorum since its start answers only its peers.
$ sim crash m1; sim start m1; sleep 1; curl -m 1 127.0.0.1:2379/livez; curl -s 127.0.0.1:2380/version; echo
curl: (28) Operation timed out after 1000 milliseconds with 0 bytes received
{"etcdserver":"3.7.4","etcdcluster":"3.7.0","storage":"3.7.0"}
