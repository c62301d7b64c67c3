# What older releases answer. 3.4 was seen on 3.4.23, and 3.5 is from its source.
$ start() { kill $P 2>/dev/null && wait $P; rm -rf default.etcd; sim use etcd $1; etcd "${@:2}" >log 2>&1 & P=$!; sleep 3; }
$ c() { curl -s -w ' %{http_code}\n' 127.0.0.1:2379"$@"; }
$ all() { c /health; c /version; c /livez; c /v3/kv/put; c /v3beta/kv/put -d '{"key":"a b"}'; c /v3/kv/range -d '{"sort_order":"UP"}'; c /v3/auth/role/get -d '{"role":"r"}'; }
$ start 3.4; all; c /v3/maintenance/alarm -d '{}'; c /v3/maintenance/hashkv -d '{}'; c /v3/watch -d x
{"health":"true"} 200
{"etcdserver":"3.4.23","etcdcluster":"3.4.0"} 200
404 page not found
 404
Method Not Allowed
 405
{"error":"illegal base64 data at input byte 1","message":"illegal base64 data at input byte 1","code":3} 400
{"error":"unknown value \"UP\" for enum etcdserverpb.RangeRequest_SortOrder","message":"unknown value \"UP\" for enum etcdserverpb.RangeRequest_SortOrder","code":3} 400
{"error":"etcdserver: role name not found","message":"etcdserver: role name not found","code":9} 412
{} 200
Not Found
 404
{"error":"invalid character 'x' looking for beginning of value","message":"invalid character 'x' looking for beginning of value","code":2} 500
$ start 3.5; all
{"health":"true","reason":""} 200
{"etcdserver":"3.5.37","etcdcluster":"3.5.0"} 200
ok
 200
Method Not Allowed
 405
{"error":"illegal base64 data at input byte 1","code":3,"message":"illegal base64 data at input byte 1"} 400
{"error":"unknown value \"UP\" for enum etcdserverpb.RangeRequest_SortOrder","code":3,"message":"unknown value \"UP\" for enum etcdserverpb.RangeRequest_SortOrder"} 400
{"error":"etcdserver: role name not found","code":9,"message":"etcdserver: role name not found"} 400
$ start 3.5.10; c /readyz
404 page not found
 404
$ start 3.7 --enable-grpc-gateway=false; c /v3/kv/put -d '{}'; c /livez
404 page not found
 404
ok
 200
