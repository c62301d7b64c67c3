# What the shell lacks is refused by name, and the run goes on.
$ etcdctl put before 1
OK
$ etcdclt get before
sh: etcdclt: command not found (did you mean etcdctl?)
[127]
$ yq .
sh: yq: command not found (`help` lists the commands)
[127]
$ echo ran; coproc cat
sh: line 1: this shell does not support coproc
[2]
$ declare -A a
sh: declare: the option -A is not supported
[2]
$ echo a | tee >(cat)
sh: line 1: this shell does not support >(command); use a pipe or a file
[2]
$ echo ${PIPESTATUS[0]}
sh: line 1: this shell does not support PIPESTATUS; use set -o pipefail
[2]
$ set -o vi; trap : DEBUG; exec >log; getopts a b
set: the option vi is not supported; there are -a -e -E -f -u -x and -o pipefail, and + turns one off
trap: DEBUG is not supported; there are EXIT and ERR
exec: only `exec COMMAND` is supported; to redirect many commands, put { } around them
sh: getopts: this shell does not support that builtin
[127]
$ echo '#!/usr/bin/env python3' >s.py; ./s.py
./s.py: python3 is not modelled; only sh and bash run scripts
[126]
$ vim etcd.yaml; sudo apt-get install etcd; docker ps; crictl ps; kubectl get pods
sh: vim: editors are not modelled; write a file with `cat >FILE <<EOF`, or change it with `sed -i`
sh: apt-get: package managers are not modelled; etcd, Consul and their clients are installed already
sh: docker: containers are not modelled; run the container's command by itself
sh: crictl: containers are not modelled; run the container's command by itself
sh: kubectl: Kubernetes is not modelled; run the etcdctl command by itself
[127]
$ sed 'w out'; tr a '[b*]'; dd seek=1; date -d 'next friday'; jq -n 'fromstream(1)'
sed: -e expression #1, char 2: the command `w' is not supported
tr: [b*] is not supported in a set
dd: the operand seek=1 is not valid, or not supported
date: the date 'next friday' is not understood; write it like @1700000000, 2026-01-31T12:00:00Z or '2 days ago'
jq: error: fromstream is not supported
jq: 1 compile error
[3]
$ echo ok
> echo "open
sh: line 2: syntax error: reached EOF without closing quote `"`
[2]
$ echo 3>f
sh: line 1: this shell does not support file descriptor 3
[2]
$ grep -z x
grep: the option -z is not supported
[2]
$ sort --stable
sort: the option --stable is not supported
[2]
$ awk '{ system("ls") }'; awk '{ getline }'; awk '{ print | "sort" }'; awk 'function f() {}'
awk: the function system is not supported
awk: getline is not supported
awk: | is not supported
awk: function is not supported
[2]
$ sleep soon
sleep: invalid time interval "soon"; write it like 2, 0.5 or 250ms
[1]
$ [ 1 -eq one ]
[: one: integer expression expected
[2]
$ echo $((1 / 0)); echo not reached
sh: division by zero
[1]
$ kill -USR1 %1
kill: signal USR1 is not supported; use HUP, INT, QUIT, KILL, TERM, STOP or CONT
[2]
$ kill 7
kill: 7: no such job (to kill a member, use `sim crash`)
[1]
# Runaway commands end.
$ while true; do :; done
sh: stopped a loop after 250000 turns
[1]
$ seq 99999999999
seq: that is more than 1000000 numbers
[1]
$ a=a; echo $((a))
sh: an operand of the arithmetic is nested too deeply, or is not an expression
[1]
$ sudo sudo sudo sudo sudo sudo sudo sudo sudo sudo sudo sudo sudo sudo sudo sudo sudo true
sh: the command is nested too deeply: the limit is 16 programs that run each other
[1]
# The real machine stays out of it.
$ echo ~root ~ $PATH.
~root /home/user .
$ cat /etc/passwd
cat: /etc/passwd: No such file or directory
[1]
# Commands work as people paste them.
$ sudo ETCDCTL_API=3 ./bin/etcdctl --endpoints http://localhost:22379 get before
before
1
$ export ETCDCTL_ENDPOINTS=m3; etcdctl endpoint hashkv; unset ETCDCTL_ENDPOINTS
127.0.0.1:32379, 1986047915, 2
$ sleep 100 & sleep 1 &
$ sleep 2; jobs
[1]-  Running                 sleep 100 &
[2]+  Done                    sleep 1
$ kill %1; jobs; jobs
[1]+  Terminated              sleep 100
$ printf '%a' 1.5
printf: %a is not supported; there are %s %b %q %c %d %i %u %o %x %X %e %E %f %F %g %G, with a width and a precision
[1]
