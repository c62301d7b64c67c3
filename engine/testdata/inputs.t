# `sim inputs` replays what real programs did. A mistake in any line schedules none.
$ sim cluster etcd; sleep 1
$ sim inputs <<'EOF'
> 10.000s 1 request "connection 1" "m1" "RPC" "/v3/kv/put" "" "{\"key\":\"YQ==\", \"value\":\"MQ==\"}"
> 10.100s 2 exec "etcdctl put b 2"
> 10.200s 3 request "connection 1" "m9" "GET" "/version" "" ""
> 10.200s 4 request "connection 1" "m1" "GET" "no path" "" ""
> 10.300s 9 cancel
> EOF
$ printf '%s\n' '10.000s 5 exec "etcdctl put c 3"' '10.001s 6 exec unquoted' | sim inputs
sim inputs: input 2: it is not TIME CALL VERB, followed by that verb's quoted arguments
[1]
$ echo '0.001s 7 cancel' | sim inputs
sim inputs: input 1: its time has passed
[1]
$ sleep 10; etcdctl get --prefix '' --print-value-only
1
2
