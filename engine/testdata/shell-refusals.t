# What the shell lacks is refused by name, and the run goes on.
$ etcdctl put before 1
OK
$ etcdclt get before
sh: etcdclt: command not found (did you mean etcdctl?)
[127]
$ yq .
sh: yq: command not found (`help` lists the commands)
[127]
$ f() { echo; }
sh: line 1: this shell does not support functions
[2]
$ echo ran; case a in a) ;; esac
sh: line 1: this shell does not support case; use if
[2]
$ [[ a = a ]]
sh: line 1: this shell does not support [[ ]]; use [ ]
[2]
$ a=(1 2)
sh: line 1: this shell does not support arrays
[2]
$ cat <(echo)
sh: line 1: this shell does not support process substitution; use a pipe or a file
[2]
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
$ awk '{ sum += $1 }'
awk: only field printing is supported, as in '{print $1, $NF}', after an optional /pattern/ or comparison such as NR==2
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
$ printf '%.2f' 1.5; printf '%d%%' abc
printf: %.2f is not supported; there are %s %b %c %d %i %u %o %x, with a width
printf: abc: invalid number
[1]
