# The functions of templates. Recorded from consul-template 0.25.0 and Consul 1.7.3.
$ sim cluster consul dc1 --members s1
$ show() { printf '%s\n' "$1" >in.tpl; rm -f out.txt; consul-template -once -template in.tpl:out.txt 2>&1 | cut -d' ' -f3-; cat out.txt 2>/dev/null; true; }
$ for pair in a/x=1 a/y=two b/x=true 'json={"n":[1,2.5],"s":"t","tags":["blue","v2"]}'; do consul kv put "app/${pair%%=*}" "${pair#*=}"; done >/dev/null
$ show '{{ "a b-c" | toUpper }} {{ "A" | toLower }} {{ "one two" | toTitle }} [{{ " x " | trimSpace }}] {{ " a,b " | split "," | join "+" }} {{ "" | split "," | len }}'
A B-C a One Two [x] a+b 0
$ show '{{ "a.b.c" | replaceAll "." "_" }} {{ "k1=v1 k2=v2" | regexReplaceAll "(\\w+)=(?P<v>\\w+)" "${v}:$1" }} {{ "abc" | regexReplaceAll "b*" "-" }} {{ regexMatch "^a" "ab" }}'
a_b_c v1:k1 v2:k2 -a-c- true
$ show '{{ "a?>" | base64Encode }} {{ "a?>" | base64URLEncode }} {{ "aGk=" | base64Decode }} {{ "YT8-" | base64URLDecode }} {{ sha256Hex "a" }}'
YT8+ YT8- hi a?> ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb
$ show '{{ "a\n\nb" | indent 2 | printf "%q" }}'
"  a\n\n  b"
$ show '{{ key "app/a/x" | parseInt | add 2 }} {{ 5 | subtract 2 }} {{ 3 | multiply 1.5 }} {{ 7 | divide 2 }} {{ 7.0 | divide 2 }} {{ 7 | modulo 4 }} {{ minimum 1 2.5 }} {{ maximum 1 2.5 }}'
3 3 4.5 3 3.5 3 1 2.5
$ show '{{ key "app/b/x" | parseBool }} {{ parseFloat "1e3" }} {{ parseUint "3" | add (parseUint "4") | printf "%T" }} {{ parseUint "3" | add 4 | printf "%T" }}'
true 1000 uint64 int64
$ show '{{ range loop 3 }}{{ . }}{{ end }} {{ range $i := loop "2" 4 }}{{ $i }}{{ end }} [{{ range loop 4 2 }}x{{ end }}]'
012 23 []
$ show '{{ with key "app/json" | parseJSON }}{{ .s }} {{ .absent }} {{ in .n 2.5 }} {{ in .n 1 }} {{ in "text" "ex" }} {{ toJSONPretty . }}{{ end }}'
t <no value> true false true {
  "n": [
    1,
    2.5
  ],
  "s": "t",
  "tags": [
    "blue",
    "v2"
  ]
}
$ show '{{ range $folder, $pairs := tree "app" | byKey }}{{ $folder }}:{{ range $pairs }} {{ .Key }}={{ .Value }}{{ end }};{{ end }}'
a: x=1 y=two;b: x=true;
$ show '{{ safeTree "app" | explode | toYAML }} {{ safeLs "app/a" | len }}'
a:
  x: "1"
  "y": two
b:
  x: "true"
json: '{"n":[1,2.5],"s":"t","tags":["blue","v2"]}' 2
$ show '{{ scratch.Set "a" 1 }}{{ scratch.SetX "a" 2 }}{{ scratch.Get "a" }} {{ scratch.Key "b" }} {{ scratch.MapSet "m" "z/y" 1 }}{{ scratch.MapSetX "m" "b" "c" }}{{ scratch.MapValues "m" }} {{ scratch.Get "m" | explodeMap | toJSON }}'
1 false [c 1] {"b":"c","z":{"y":1}}
$ show '{{ define "greet" }}hi {{ . }}{{ end }}{{ executeTemplate "greet" "you" | toUpper }}'
HI YOU
$ echo -n secret >note; export COLOUR=red; show '{{ file "note" }} {{ env "COLOUR" }} [{{ env "ABSENT" }}] {{ env "CONSUL_HTTP_SSL" }} {{ timestamp | len }} {{ timestamp "unix" | len }} {{ timestamp "MST" }}'
secret red [] false 20 10 UTC
# Services
$ cat >web.hcl <<EOF
> services { name = "web" id = "web-b" port = 81 tags = ["v2", "blue"] meta { zone = "a" rank = "7" } }
> services { name = "web" id = "web-a" port = 80 tags = ["blue"] address = "192.0.2.1" check { ttl = "1h" status = "warning" } }
> services { name = "web" id = "web-c" port = 82 check { ttl = "1h" } }
> services { name = "web" id = "web-d" port = 83 }
> EOF
$ consul services register web.hcl >/dev/null; consul maint -enable -service=web-d; sleep 2
Service maintenance is now enabled for "web-d"
$ for query in web 'web|any' 'web|passing,warning' 'web|maintenance' 'blue.web@dc1|any' v1.web absent; do show "{{ range service \"$query\" }}{{ .ID }}={{ .Address }}:{{ .Port }}{{ .Tags }}{{ .Status }} {{ end }}."; done
web-b=127.0.0.1:81[blue v2]passing .
web-a=192.0.2.1:80[blue]warning web-b=127.0.0.1:81[blue v2]passing web-c=127.0.0.1:82[]critical web-d=127.0.0.1:83[]maintenance .
web-a=192.0.2.1:80[blue]warning web-b=127.0.0.1:81[blue v2]passing .
web-d=127.0.0.1:83[]maintenance .
web-a=192.0.2.1:80[blue]warning web-b=127.0.0.1:81[blue v2]passing .
.
.
$ show '{{ range service "web" "warning" }}{{ .Node }} {{ .NodeAddress }} {{ .Name }} {{ .NodeTaggedAddresses.lan }} {{ .Weights.Passing }}{{ range .Checks }} {{ .CheckID }}={{ .Status }}{{ end }}{{ end }}'
s1 127.0.0.1 web 127.0.0.1 1 serfHealth=passing service:web-a=warning
$ show '{{ service "web" "warning" | toJSON }}' | jq -c '.[] | del(.NodeID, .Checks[].CreateIndex, .Checks[].ModifyIndex)'
{"Node":"s1","NodeAddress":"127.0.0.1","NodeTaggedAddresses":{"lan":"127.0.0.1","lan_ipv4":"127.0.0.1","wan":"127.0.0.1","wan_ipv4":"127.0.0.1"},"NodeMeta":{"consul-network-segment":""},"ServiceMeta":null,"Address":"192.0.2.1","ID":"web-a","Name":"web","Tags":["blue"],"Checks":[{"Node":"s1","CheckID":"serfHealth","Name":"Serf Health Status","Status":"passing","Notes":"","Output":"Agent alive and reachable","ServiceID":"","ServiceName":"","ServiceTags":[],"Type":"","Definition":{"Interval":"0s","Timeout":"0s","DeregisterCriticalServiceAfter":"0s","HTTP":"","Header":null,"Method":"","Body":"","TLSSkipVerify":false,"TCP":""}},{"Node":"s1","CheckID":"service:web-a","Name":"Service 'web' check","Status":"warning","Notes":"","Output":"","ServiceID":"web-a","ServiceName":"web","ServiceTags":["blue"],"Type":"ttl","Definition":{"Interval":"0s","Timeout":"0s","DeregisterCriticalServiceAfter":"0s","HTTP":"","Header":null,"Method":"","Body":"","TLSSkipVerify":false,"TCP":""}}],"Status":"warning","Port":80,"Weights":{"Passing":1,"Warning":1}}
$ show '{{ range services }}{{ .Name }}{{ .Tags }} {{ end }}{{ services "@dc1" | toJSON }}'
consul[] web[blue v2] [{"Name":"consul","Tags":[]},{"Name":"web","Tags":["blue","v2"]}]
$ show '{{ range $tag, $all := service "web|any" | byTag }}{{ $tag }}:{{ range $all }} {{ .ID }}{{ end }};{{ end }}'
blue: web-a web-b;v2: web-b;
$ show '{{ range $group, $all := service "web|any" | byMeta "zone,rank|int" }}{{ $group }}={{ len $all }};{{ end }}'
_no_zone__00000=3;a_00007=1;
$ show '{{ $want := (parseJSON `["blue","v2"]`) }}{{ range service "blue.web|any" }}{{ .Tags | contains "v2" }} {{ containsAll $want .Tags }} {{ containsAny $want .Tags }} {{ containsNone $want .Tags }} {{ containsNotAll $want .Tags }};{{ end }}'
false false true false true;true true true false false;
$ show '{{ range nodes }}{{ .Node }} {{ .Address }} {{ .Datacenter }} {{ .Meta }}{{ end }} {{ datacenters }} {{ datacenters true }}'
s1 127.0.0.1 dc1 map[consul-network-segment:] [dc1] [dc1]
$ show '{{ with node "s1@dc1" }}{{ .Node.Address }}{{ range .Services }} {{ .ID }}{{ end }}{{ end }} {{ with node }}{{ .Node.Node }}{{ end }}'
127.0.0.1 consul web-a web-b web-c web-d s1
$ show '{{ with node "nobody" }}{{ len .Services }}{{ end }}'
[WARN] catalog.node(nobody): no node exists with the name "nobody"
0
# Mistakes
$ for t in 'service "a b"' 'service "web|up"' 'key "@dc1"' 'services "web"' 'parseInt "x"' 'base64Decode "!"' '1 | divide 0' '"a" | add 1' '1.5 | modulo 2' 'indent -1 "a"' 'regexMatch "(" "a"' 'byTag 1' 'loop 1.5' 'upper "a"' 'file "absent"' 'scratch.MapSet "a" "b" 1 | scratch.Set "a" | scratch.MapSet "a" "b"'; do show "{{ $t }}"; done
[ERR] (cli) in.tpl: execute: template: :1:3: executing "" at <service "a b">: error calling service: health.service: invalid format: "a b"
[ERR] (cli) in.tpl: execute: template: :1:3: executing "" at <service "web|up">: error calling service: health.service: invalid filter: "up" in "web|up"
[ERR] (cli) in.tpl: execute: template: :1:3: executing "" at <key "@dc1">: error calling key: kv.get: invalid format: "@dc1"
[ERR] (cli) in.tpl: execute: template: :1:3: executing "" at <services "web">: error calling services: catalog.services: invalid format: "web"
[ERR] (cli) in.tpl: execute: template: :1:3: executing "" at <parseInt "x">: error calling parseInt: parseInt: strconv.ParseInt: parsing "x": invalid syntax
[ERR] (cli) in.tpl: execute: template: :1:3: executing "" at <base64Decode "!">: error calling base64Decode: base64Decode: illegal base64 data at input byte 0
[ERR] (cli) in.tpl: execute: template: :1:7: executing "" at <divide 0>: error calling divide: runtime error: integer divide by zero
[ERR] (cli) in.tpl: execute: template: :1:9: executing "" at <add 1>: error calling add: add: unknown type for "a" (string)
[ERR] (cli) in.tpl: execute: template: :1:9: executing "" at <modulo 2>: error calling modulo: modulo: unknown type for %!q(float64=1.5) (float64)
[ERR] (cli) in.tpl: execute: template: :1:3: executing "" at <indent -1 "a">: error calling indent: indent value must be a positive integer
[ERR] (cli) in.tpl: execute: template: :1:3: executing "" at <regexMatch "(" "a">: error calling regexMatch: error parsing regexp: missing closing ): `(`
[ERR] (cli) in.tpl: execute: template: :1:3: executing "" at <byTag 1>: error calling byTag: byTag: wrong argument type int
[ERR] (cli) in.tpl: execute: template: :1:3: executing "" at <loop 1.5>: error calling loop: loop: bad argument type: float64
[ERR] (cli) in.tpl: parse: template: :1: function "upper" not defined
[ERR] (view) file(absent): stat absent: no such file or directory (exceeded maximum retries)
[ERR] (runner) watcher reported error: file(absent): stat absent: no such file or directory
[ERR] (cli) file(absent): stat absent: no such file or directory
[ERR] (cli) in.tpl: execute: template: :1:55: executing "" at <scratch.MapSet>: error calling MapSet: "a" is not a map
