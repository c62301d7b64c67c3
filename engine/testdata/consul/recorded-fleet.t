# Services on client agents, and a load balancer's template. Recorded from Consul 1.7.3 and consul-template 0.25.0.
$ sim cluster consul dc1 --members hub
$ for n in 21 22; do consul agent -data-dir ./c$n -node web-$n -bind 127.0.0.$n -client 127.0.0.$n -join 127.0.0.1 -node-meta zone:z$n >c$n.log 2>&1 & eval P$n=$!; done
$ until [ "$(consul catalog nodes | wc -l)" = 4 ]; do sleep 1; done; consul members -status alive
Node    Address          Status  Type    Build  Protocol  DC   Segment
hub     127.0.0.1:8301   alive   server  1.7.3  2         dc1  <all>
web-21  127.0.0.21:8301  alive   client  1.7.3  2         dc1  <default>
web-22  127.0.0.22:8301  alive   client  1.7.3  2         dc1  <default>
$ printf 'services { name = "shop"\n port = 8080\n tags = ["http", "v1"]\n check { ttl = "1h"\n status = "passing" } }\nservices { name = "stats"\n port = 9102 }\n' >shop.hcl
$ for n in 21 22; do consul services register -http-addr 127.0.0.$n:8500 shop.hcl; done; sleep 3
Registered service: shop
Registered service: stats
Registered service: shop
Registered service: stats
$ cat >lb.ctmpl <<'EOF'
> upstream backend {
> {{- range service "shop" }}
>   server {{ .Address }}:{{ .Port }}; # {{ .Node }} {{ .Tags | join "," }} {{ .Status }} {{ index .NodeMeta "zone" }}
> {{- else }}
>   server 127.0.0.1:65535; # force a 502
> {{- end }}
> }
> maxconn {{ keyOrDefault "lb/maxconn" "256" }}
> EOF
$ cat >ct.hcl <<'EOF'
> consul {
>   address = "localhost:8500"
>   retry {
>     enabled  = true
>     attempts = 12
>     backoff  = "250ms"
>   }
> }
> template {
>   source      = "lb.ctmpl"
>   destination = "out/lb.conf"
>   perms       = 0600
>   command     = "sh -c 'echo reload >>reloads.txt'"
> }
> EOF
$ consul-template -config=ct.hcl >ct.log 2>&1 & CT=$!
$ until [ -s reloads.txt ]; do sleep 1; done; cat out/lb.conf
upstream backend {
  server 127.0.0.21:8080; # web-21 http,v1 passing z21
  server 127.0.0.22:8080; # web-22 http,v1 passing z22
}
maxconn 256
$ curl -s -X PUT 127.0.0.21:8500/v1/agent/check/fail/service:shop; sleep 3; cat out/lb.conf
upstream backend {
  server 127.0.0.22:8080; # web-22 http,v1 passing z22
}
maxconn 256
$ consul kv put lb/maxconn 1024; consul maint -http-addr=127.0.0.22:8500 -enable; sleep 3; cat out/lb.conf; consul maint -http-addr=127.0.0.22:8500 -disable
Success! Data written to: lb/maxconn
Node maintenance is now enabled
upstream backend {
  server 127.0.0.1:65535; # force a 502
}
maxconn 1024
Node maintenance is now disabled
$ kill -INT $CT; wait $CT; echo $?; cat ct.log
12
Cleaning up...
$ cat >all.tpl <<'EOF'
> {{ range services }}# {{ .Name }} {{ .Tags }}{{ range service .Name "any" }}
> {{ .ID }} {{ .Address }} {{ .Status }}{{ end }}
> {{ end }}{{ range nodes }}{{ .Node }}={{ .Address }} {{ end }}
> {{ with node }}{{ .Node.Node }}{{ range .Services }} {{ .Service }}{{ end }}{{ end }}
> {{ range $tag, $s := service "shop|any" | byTag }}{{ $tag }}:{{ len $s }} {{ end }}
> {{ range datacenters }}{{ . }}{{ end }} {{ len (service "v1.shop@dc1") }}
> EOF
$ sleep 2; consul-template -template "all.tpl:all.txt" -once; cat all.txt
\# consul []
consul 127.0.0.1 passing
\# shop [http v1]
shop 127.0.0.21 critical
shop 127.0.0.22 passing
\# stats []
stats 127.0.0.21 passing
stats 127.0.0.22 passing
hub=127.0.0.1 web-21=127.0.0.21 web-22=127.0.0.22 
hub consul
http:2 v1:2 
dc1 1
$ consul kv put app/db/host pg; consul kv put app/db/port 5432; consul kv put app/json '{"debug": true, "n": [1, 2]}'
Success! Data written to: app/db/host
Success! Data written to: app/db/port
Success! Data written to: app/json
$ cat >kv.tpl <<'EOF'
> {{ range ls "app/db" }}{{ .Key | toUpper }}={{ .Value }} {{ .Path }}
> {{ end }}{{ tree "app" | explode | toJSONPretty }}
> {{ with $d := key "app/json" | parseJSON }}{{ if $d.debug }}debug {{ index $d.n 1 }}{{ end }}{{ end }}
> {{ if keyExists "app/beta" }}beta{{ else }}stable{{ end }} {{ key "app/db/port" | parseInt | add 1 }} {{ or (env "STAGE") "dev" }}
> {{ printf "app/%s/host" "db" | key }} {{ range $i := loop 3 }}{{ $i }}{{ end }}
> {{ tree "app/db" | explode | toYAML }}
> EOF
$ STAGE=prod consul-template -dry -once -template=kv.tpl:kv.txt; ls kv.txt
\> kv.txt
HOST=pg app/db/host
PORT=5432 app/db/port
{
  "db": {
    "host": "pg",
    "port": "5432"
  },
  "json": "{\"debug\": true, \"n\": [1, 2]}"
}
debug 2
stable 5433 prod
pg 012
host: pg
port: "5432"
ls: cannot access 'kv.txt': No such file or directory
[2]
$ echo '{{ nosuch "a" }}' >bad.tpl; consul-template -once -template bad.tpl:bad.txt
* [ERR] (cli) bad.tpl: parse: template: :1: function "nosuch" not defined (glob)
[14]
$ consul-template -once -template gone.tpl:gone.txt
* [ERR] (cli) failed to read template: open gone.tpl: no such file or directory (glob)
[14]
$ echo "{{ key \"app/db/port\" }}" >p.tpl; consul-template -pid-file run.pid -template p.tpl:p.txt & P=$!
$ until [ -s p.txt ]; do sleep 1; done; [ "$(cat run.pid)" = $P ] && kill -INT $P; wait $P; [ -e run.pid ]
Cleaning up...
[1]
$ echo '{{ key "app/db/host" }}' >host.tpl; consul-template -once -template 'host.tpl:host.txt:false'
* [ERR] (cli) 1 error occurred: (glob)
	* failed to execute command "false" from "host.tpl" => "host.txt": child: command exited with a non-zero exit status:

    false

This is assumed to be a failure. Please ensure the command
exits with a zero exit status.
[14]
$ printf 'reload_signal = "SIGHUP"\nkill_signal = "SIGINT"\nmax_stale = "10m"\nlog_level = "warn"\npid_file = "ct.pid"\nwait { min = "1s"\n max = "2s" }\ntemplate { contents = "{{ key \\"app/db/port\\" }}"\n destination = "port.txt"\n backup = true }\n' >full.hcl; consul-template -config full.hcl -once; cat port.txt
* [WARN] (runner) could not backup "port.txt": link port.txt port.txt.bak: no such file or directory (glob)
5432
$ consul services deregister -http-addr=127.0.0.22:8500 shop.hcl; sleep 2; consul catalog nodes -service shop | awk '{print $1}'
Deregistered service: shop
Deregistered service: stats
Node
web-21
$ consul catalog nodes -service=none; consul catalog services -node=none
No nodes match the given query - try expanding your search.
No services match the given query - try expanding your search.
$ curl -s -X PUT -d '{"Node": "web-21", "ServiceID": "stats"}' localhost:8500/v1/catalog/deregister; curl -s 127.0.0.21:8500/v1/agent/services | jq -c keys
true["shop","stats"]
$ kill -STOP $P21; until consul members | grep -q failed; do sleep 1; done; sleep 2; curl -s localhost:8500/v1/health/node/web-21 | jq -c 'map([.CheckID, .Status])'; kill -CONT $P21
[["serfHealth","critical"],["service:shop","critical"]]
$ until consul members | grep 'web-21.*alive'; do sleep 1; done
web-21  127.0.0.21:8301  alive   client  1.7.3  2         dc1  <default>
$ kill -KILL $P22; until consul members | grep -q failed; do sleep 1; done; consul force-leave web-22; sleep 3; consul members; consul catalog nodes | awk '{print $1}'
Node    Address          Status  Type    Build  Protocol  DC   Segment
hub     127.0.0.1:8301   alive   server  1.7.3  2         dc1  <all>
web-21  127.0.0.21:8301  alive   client  1.7.3  2         dc1  <default>
web-22  127.0.0.22:8301  left    client  1.7.3  2         dc1  <default>
Node
hub
web-21
$ grep -o -e 'Joining cluster.*' -e 'Join completed.*' -e '(LAN) joined.*' -e 'Synced service.*' -e 'Synced node info' -e 'adding server.*' c21.log | sort -u
(LAN) joined: number_of_nodes=1
Join completed. Initial agents synced with: agent_count=1
Joining cluster...
Synced node info
Synced service: service=shop
Synced service: service=stats
adding server: server="hub (Addr: tcp/127.0.0.1:8300) (DC: dc1)"
$ kill $P21; wait $P21
