# What each function renders when its key is missing, and when it is deleted under a running template.
$ sim cluster consul dc1 --members s1; consul kv put apps/web/port 80
Success! Data written to: apps/web/port
$ echo '{{ key "apps/web/port" }}' >key.tpl
$ echo '[{{ keyOrDefault "apps/web/port" "" }}] [{{ if keyExists "apps/web/port" }}yes{{ end }}]' >default.tpl
$ echo '[{{ range ls "apps/web" }}{{ .Key }}={{ .Value }} at {{ .Path }}{{ end }}]' >ls.tpl
$ echo '{{ tree "apps" | explode | toJSON }} {{ (tree "apps" | explode).web | toJSON }}' >tree.tpl
$ all='-template key.tpl:1 -template default.tpl:2 -template ls.tpl:3 -template tree.tpl:4'
$ consul-template $all & sleep 1; cat 1 2 3 4
80
[80] [yes]
[port=80 at apps/web/port]
{"web":{"port":"80"}} {"port":"80"}
$ consul kv delete apps/web/port; sleep 1; cat 1 2 3 4
Success! Deleted key: apps/web/port
80
[] []
[]
{} null
$ kill -9 %1; rm 1 2 3 4; timeout 600 consul-template -once $all; echo $?; cat 1 2 3 4
124
cat: 1: No such file or directory
[] []
[]
{} null
[1]
$ consul kv put apps/web/port 81; consul-template -once -log-level info -template key.tpl:o.out 2>&1 | grep 'rendered "' | cut -d' ' -f3-
Success! Data written to: apps/web/port
[INFO] (runner) rendered "key.tpl" => "o.out"
# Mistakes, and templates that would never end.
$ try='consul-template -once -dry -template t:o'
$ for t in '{{ key }' '{{ secret "web" }}' '{{ range 99999999999 }}{{ end }}' '{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}'; do echo "$t" >t; $try 2>&1 | cut -d' ' -f3-; done
[ERR] (cli) t: parse: template: :1: unexpected "}" in operand
[ERR] (cli) t: execute: template: :1:3: executing "" at <secret "web">: error calling secret: secret is not supported: Raftarium does not model Vault
[ERR] (cli) t: execute: template: :1:9: executing "" at <99999999999>: its loops have turned 100000 times
[ERR] (cli) t: execute: template: :1:28: executing "a" at <{{template "a"}}>: its templates and their blocks are nested over 100 deep
$ echo '{{ $x := "a" }}{{ range 99 }}{{ $x = print $x $x }}{{ end }}' >t; $try 2>&1 | grep -o 'over 1 MiB'
over 1 MiB
$ consul-template -once -template missing:o 2>&1 | cut -d' ' -f3-
[ERR] (cli) failed to read template: open missing: no such file or directory
# -wait holds a change back no longer than its limit, though changes keep coming.
$ echo '{{ key "n" }}' >t; consul kv put n 0 >/dev/null; consul-template -wait 2s:5s -template 't:o:sh -c "cat o >>seen"' & waiter=$!
$ sleep 1; for n in 1 2 3 4 5 6 7 8; do consul kv put n $n >/dev/null; sleep 1.1; done; sleep 5; kill -9 $waiter; echo $(cat seen)
0 5 8
# What a template no longer reads is no longer watched, so its failure does not matter.
$ echo a >note; echo '{{ if eq (key "n") "8" }}{{ file "note" }}{{ else }}none{{ end }}' >t; consul-template -template t:o & reader=$!
$ sleep 1; head -1 o; consul kv put n 9 >/dev/null; sleep 1; rm note; sleep 5; cat o; kill -INT $reader
a
none
Cleaning up...
# A reload reads the configuration again, and a flag prevails over it.
$ echo 'max_stale = "0s" consul { address = "nowhere" } template { contents = "one\n" destination = "o" }' >c.hcl
$ consul-template -consul-addr s1 -config c.hcl & reloaded=$!
$ sleep 1; cat o; echo 'consul { address = "nowhere" } template { contents = "{{ key `n` }}\n" destination = "o" }' >c.hcl
one
$ kill -HUP $reloaded; sleep 1; cat o; kill -9 $reloaded
Reloading configuration...
9
$ echo 'vault { address = "a" }' >c.hcl; consul-template -config c.hcl 2>&1 | cut -d' ' -f3-
[ERR] (cli) from file: c.hcl: this value of vault is not supported by Raftarium
