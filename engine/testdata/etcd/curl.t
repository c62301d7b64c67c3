# curl's options, messages and exit statuses, as in curl 7.88.1, and then what is refused.
$ C=127.0.0.1:2379; curl -sSL $C//livez; curl -s -XPOST -d@- $C/v3/kv/put <<<'{"key":"YQ=="}' | jq .header.revision
ok
"2"
$ curl -si $C/livez | tr -d '\r' | grep -v '^Access\|^Date'
HTTP/1.1 200 OK
Content-Type: text/plain; charset=utf-8
X-Content-Type-Options: nosniff
Content-Length: 3

ok
$ curl -sI $C/health | tr -d '\r' | grep 'HTTP\|Allow:'
HTTP/1.1 405 Method Not Allowed
Allow: GET
$ curl -sv -u a:b -H 'X: y' -H Accept: -d x=1 --data-raw @y $C/x -o /dev/null 2>&1 | tr -d '\r' | grep '^[*>]'
*   Trying 127.0.0.1:2379...
* Connected to 127.0.0.1 (127.0.0.1) port 2379 (#0)
\> POST /x HTTP/1.1
\> Host: 127.0.0.1:2379
\> Authorization: Basic YTpi
\> User-Agent: curl/7.88.1
\> X: y
\> Content-Length: 6
\> Content-Type: application/x-www-form-urlencoded
\> 
* Connection #0 to host 127.0.0.1 left intact
$ curl -sv --json '{"key":' --json '"YQ=="}' $C/v3/kv/range 2>&1 | tr -d '\r' | grep '^> [AC]'
\> Content-Type: application/json
\> Accept: application/json
\> Content-Length: 14
$ curl -sG -d serializable=true --data-urlencode 'exclude=a b' -w ' %{url_effective} %{size_download} %%\n' $C/health
{"health":"true","reason":""} http://127.0.0.1:2379/health?serializable=true&exclude=a+b 29 %
$ curl -s $C/a/../livez $C/x $C/readyz -o /dev/null -w '%{http_code}\n'
200
404 page not found
404
ok
200
# A redirect keeps the body.
$ curl -sL -w '%{num_redirects}\n' -o f $C//v3/kv/range -d '{"key":"YQ=="}'; jq .count f
1
"1"
$ curl -f $C/x
curl: (22) The requested URL returned error: 404
[22]
$ curl -s --fail-with-body $C/x
404 page not found
[22]
$ curl -d @none $C/x
Warning: Couldn't read data from file "none", this makes an empty POST.
404 page not found
$ curl -sS -o none/f $C/livez
curl: (23) Failure writing output to destination
[23]
$ curl --retry 2 -o /dev/null $C/v3/lock/unlock -d '{}'
Warning: Problem : HTTP error. Will retry in 1 seconds. 2 retries left.
Warning: Problem : HTTP error. Will retry in 2 seconds. 1 retries left.
# Without -N, a curl that is killed loses what it has held back from a pipe or a file.
$ W='{"create_request":{"key":"YQ=="}}'; timeout 1 curl -s $C/v3/watch -d $W | wc -l; timeout 1 curl -sN $C/v3/watch -d $W | wc -l
0
1
$ curl -s -m 1 $C/v3/watch -d $W | wc -l
1
$ curl -m 1.5 $C/v3/watch -d ''
curl: (28) Operation timed out after 1500 milliseconds with 0 bytes received
[28]
$ curl -sSN m3:32379/v3/watch -d $W -o /dev/null & sleep 1; sim crash m3; wait $!
curl: (18) transfer closed with outstanding read data remaining
[18]
$ curl m3:32379/health
curl: (7) Failed to connect to m3 port 32379 after 0 ms: Couldn't connect to server
[7]
$ curl -s --retry 5 --retry-connrefused m3:32379/livez & sleep 2; sim start m3; wait $!
ok
# A paused member takes the connection, and answers once it runs again.
$ sim pause m3; curl -m 2 m3:32379/livez; curl m3:32379/livez & sleep 5; sim resume m3; wait $!
curl: (28) Operation timed out after 2000 milliseconds with 0 bytes received
ok
$ sim pause m3; curl m3:32379/livez & sleep 1; sim crash m3; wait $!
curl: (56) Recv failure: Connection reset by peer
[56]
$ curl nowhere:2379/health
curl: (6) Could not resolve host: nowhere
[6]
$ curl https://$C/health
curl: (35) OpenSSL SSL_connect: SSL_ERROR_SYSCALL in connection to 127.0.0.1:2379 
[35]
$ curl ftps3://$C; curl 127.0.0.1:x; curl -m soon $C; curl -d; curl -s
curl: (1) Protocol "ftps3" not supported or disabled in libcurl
curl: (3) URL using bad/illegal format or missing URL
curl: option -m: expected a proper numerical parameter
curl: try 'curl --help' or 'curl --manual' for more information
curl: option -d: requires parameter
curl: try 'curl --help' or 'curl --manual' for more information
curl: no URL specified!
curl: try 'curl --help' or 'curl --manual' for more information
[2]
$ curl -L https://github.com/etcd-io/etcd/releases/download/v3.5.0/etcd.tar.gz -o etcd.tar.gz
curl: github.com is on the internet, which Raftarium does not model
[2]
$ curl https://localhost:8501/v1/kv/a; curl "$C/{health,version}"; curl -s -w '%{certs}' -o /dev/null $C; curl --proxy p $C
curl: Consul's port for https is not modelled; use http:// and port 8500
curl: patterns in a URL are not modelled: 127.0.0.1:2379/{health,version}; use a loop, or -g to send it as it is
curl: the --write-out variable 'certs' is unknown, or is not modelled by Raftarium
curl: option --proxy: is unknown, or is not modelled by Raftarium
curl: try 'curl --help' or 'curl --manual' for more information
[2]
$ curl $C/debug/pprof/; curl -XPOST $C/v3/maintenance/snapshot; curl -XPOST $C/v3/maintenance/downgrade
curl: etcd's /debug/pprof/ is not modelled
curl: snapshots are not modelled over HTTP; use `etcdctl snapshot save`
curl: downgrades are not modelled
[2]
