# To wait for an agent that has run for a long time is not taken for an endless sleep.
$ sim cluster consul dc1 --members s1
$ agent() { consul agent -node=c$1 -bind=127.0.0.$1 -client=127.0.0.$1 -data-dir=c$1 "${@:2}" >c$1.log 2>&1; }
$ consul agent -node=a -bind=127.0.0.7 -client=127.0.0.7 -data-dir=a -join=127.0.0.1 >a.log 2>&1 & A=$!
$ agent 8 -join=127.0.0.1 & B=$!
$ sleep 100; kill -INT $A; wait $A
$ curl -s -m 1 -X PUT 127.0.0.8:8500/v1/agent/leave; wait $B
$ agent 9 -retry-join=127.0.0.99 -retry-max=9; grep -o 'max join.*' c9.log
max join LAN retry exhausted, exiting"
