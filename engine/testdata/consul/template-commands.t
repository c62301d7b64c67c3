# The command after a render, -wait and -config. Recorded from consul-template 0.25.0 and Consul 1.7.3.
$ sim cluster consul dc1 --members s1
$ consul kv put port 1; echo '{{ key "port" }}' >in.tpl
Success! Data written to: port
$ logged() { consul-template "$@" >log 2>&1; echo "status $?"; sed -E 's/^[0-9/]+ [0-9:.]+ //' log | grep . ; true; }
# A command runs only when the file has changed, and once for all the templates that have it.
$ logged -once -template 'in.tpl:one:echo ran' -template 'in.tpl:two:echo ran' -template 'in.tpl:three:echo other'
status 0
ran
other
$ logged -once -template 'in.tpl:one:echo ran'; logged -once -dry -template in.tpl:one; logged -once -dry -template 'in.tpl:new:echo ran'
status 0
status 0
status 0
> new
1
$ logged -once -log-level info -template 'in.tpl:four:echo a:b' | tail -n +3 | grep -v consul-template
[INFO] (runner) creating new runner (dry: false, once: true)
[INFO] (runner) creating watcher
[INFO] (runner) starting
[INFO] (runner) rendered "in.tpl" => "four"
[INFO] (runner) executing command "echo a:b" from "in.tpl" => "four"
[INFO] (child) spawning: echo a:b
a:b
[INFO] (runner) once mode and all templates rendered
[INFO] (runner) stopping
# There is no shell, unless the command starts one.
$ export WHO=me; logged -once -template "in.tpl:five:echo 'a  \$WHO' b\ c >file; echo second"; cat file
status 0
a  me b c
cat: file: No such file or directory
[1]
$ logged -once -template 'in.tpl:six:sh -c "cat six >copy && echo copied"'; cat copy
status 0
copied
1
# A command that fails ends the program, and is not run again for the same text.
$ logged -once -template 'in.tpl:seven:false' -template 'in.tpl:eight:echo ran'; logged -once -template 'in.tpl:seven:false'
status 14
ran
[ERR] (cli) 1 error occurred:
	* failed to execute command "false" from "in.tpl" => "seven": child: command exited with a non-zero exit status:
    false
This is assumed to be a failure. Please ensure the command
exits with a zero exit status.
status 0
$ logged -once -template 'in.tpl:nine:./absent.sh'
status 14
[ERR] (cli) 1 error occurred:
	* failed to execute command "./absent.sh" from "in.tpl" => "nine": child: fork/exec ./absent.sh: no such file or directory
$ logged -once -template 'in.tpl:ten:echo "open'
status 14
[ERR] (cli) 1 error occurred:
	* failed to execute command "echo \"open" from "in.tpl" => "ten": failed parsing command: invalid command line string
# An empty result makes no file.
$ printf '{{ keyOrDefault "absent" "" }}' >empty.tpl; logged -once -template 'empty.tpl:empty:echo ran'; test -e empty
status 0
[1]
# With -wait, a burst of changes is rendered once.
$ consul-template -wait 2s:20s -template 'in.tpl:slow:sh -c "cat slow >>history"' & slow=$!
$ consul-template -template 'in.tpl:fast:sh -c "cat fast >>every"' & fast=$!
$ sleep 2; for port in 2 3 4; do consul kv put port $port >/dev/null; sleep 0.7; done; cat slow; sleep 3; echo $(cat history); echo $(cat every)
1
1 4
1 2 3 4
$ kill -INT $fast; wait $fast; kill -INT $slow; wait $slow
Cleaning up...
Cleaning up...
[12]
# A running template follows a service and a file.
$ echo -n a >note; echo '{{ file "note" }}{{ range service "web" }} {{ .Port }}{{ end }}' >web.tpl; consul-template -template web.tpl:web.txt & web=$!
$ sleep 2; cat web.txt; consul services register -name=web -port=80; echo -n bb >note; sleep 3; cat web.txt
a
Registered service: web
bb 80
$ consul maint -enable -service=web; sleep 2; cat web.txt; kill -INT $web; wait $web
Service maintenance is now enabled for "web"
bb
Cleaning up...
[12]
# Settings in files
$ mkdir conf; cat >conf/a.hcl <<'END'
> log_level = "err"
> consul { retry { attempts = 1 backoff = "10ms" } }
> template {
>   contents = "[[ key \"port\" ]] {{ kept }}\n"
>   destination = "one"
>   left_delimiter = "[["
>   right_delimiter = "]]"
>   backup = true
>   perms = 0600
>   command = "echo ran"
> }
> END
$ echo '{"template": [{"source": "in.tpl", "destination": "deep/er"}]}' >conf/b; logged -once -config conf; cat one one.bak deep/er
status 0
ran
4 {{ kept }}
1
4
$ try() { echo "$1" >c.hcl; logged -once -config c.hcl; }
$ try 'template { source = "in.tpl" destination = "late" command = "sleep 5" command_timeout = "1s" }'
status 14
[ERR] (cli) 1 error occurred:
	* failed to execute command "sleep 5" from "in.tpl" => "late": child: command did not exit within "1s":
    sleep 5
Commands must exit in a timely manner in order for processing to
continue. Consider using a process supervisor or utilizing the
built-in exec mode instead.
$ try 'template { source = "in.tpl" destination = "no/folder" create_dest_dirs = false }'
status 14
[ERR] (cli) error rendering "in.tpl" => "no/folder": failed writing file: parent directory is missing
$ try 'template { contents = "{{ (parseJSON `{}`).a }}" destination = "out" error_on_missing_key = true }'
status 14
[ERR] (cli) (dynamic): execute: template: :1:14: executing "" at <`{}`>: map has no entry for key "a"
$ try 'template { source = "in.tpl" contents = "a" }'; try 'template { src = "in.tpl" }'; try 'onse = true'
status 14
[ERR] (cli) template: cannot specify both 'source' and 'contents'
status 15
[ERR] (cli) from file: c.hcl: mapstructure decode failed: 1 error(s) decoding:
* 'template[0]' has invalid keys: src
status 15
[ERR] (cli) from file: c.hcl: mapstructure decode failed: 1 error(s) decoding:
* '' has invalid keys: onse
$ try 'max_stale = "1"'; try 'log_level = 1'; try 'template {'; logged -config absent
status 15
[ERR] (cli) from file: c.hcl: mapstructure decode failed: 1 error(s) decoding:
* error decoding 'max_stale': time: missing unit in duration "1"
status 15
[ERR] (cli) from file: c.hcl: mapstructure decode failed: 1 error(s) decoding:
* 'log_level' expected type 'string', got unconvertible type 'int'
status 15
[ERR] (cli) from file: c.hcl: error decoding config: At 2:2: object expected closing RBRACE got: EOF
status 15
[ERR] (cli) missing file/folder: absent: stat absent: no such file or directory
$ try 'consul { retry { attempts = 1 backoff = "10ms" } } template { contents = "{{ key `a@dc9` }}" destination = "out" }'
status 14
[WARN] (view) kv.block(a@dc9): Unexpected response code: 500 (retry attempt 1 after "10ms")
[ERR] (view) kv.block(a@dc9): Unexpected response code: 500 (exceeded maximum retries)
[ERR] (runner) watcher reported error: kv.block(a@dc9): Unexpected response code: 500
[ERR] (cli) kv.block(a@dc9): Unexpected response code: 500
$ logged -log-level loud; logged -wait 2s:1s; logged -template ''
status 15
[ERR] (cli) invalid log level "loud", valid log levels are TRACE, DEBUG, INFO, WARN, ERR
status 13
invalid value "2s:1s" for flag -wait: wait: min must be less than max
status 13
invalid value "" for flag -template: template: cannot be empty
