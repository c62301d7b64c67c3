# What the shell does that cannot be compared with a real one: its clock, its disk and its one user.
$ date; sleep 90.25; date +%s.%3N; jq -n 'now | floor | todate'
Thu Jan  1 00:00:00 UTC 2026
1767225690.25* (glob)
"2026-01-01T00:01:30Z"
$ mkdir -p d/e; head -c 5000 /dev/zero >d/f; chown -R etcd:etcd d; ls -l d; du -sh d; du d
total 12
drwxr-xr-x 2 user user 4096 Jan  1 00:01 e
-rw-r--r-- 1 user user 5000 Jan  1 00:01 f
16K	d
4	d/e
16	d
$ rm -rf /
rm: it is dangerous to operate recursively on '/'
rm: use --no-preserve-root to override this failsafe
[1]
$ sudo -u etcd -H A=1 -E sh -c 'echo $A'; sudo -i echo a; su - etcd -c 'echo b'; which etcdctl
1
a
b
/usr/bin/etcdctl
$ x=outer; sudo -i
$ echo "[$x]"; exit
[]
$ echo $x
outer
$ nohup sh -c 'sleep 1; echo lived' & sleep 0.5; kill -HUP $!; wait; cat nohup.out
nohup: ignoring input and appending output to 'nohup.out'
lived
# Functions and aliases last from one command to the next.
$ alias etcdctl='ETCDCTL_API=3 etcdctl --endpoints=127.0.0.1:22379' sudo='sudo '
$ put() { sudo etcdctl put "$@"; }
$ put 'a key' 1; etcdctl endpoint status -w json | jq -r '.[].Endpoint'
OK
127.0.0.1:22379
$ nap() { sleep "$1" & }
$ nap 5; jobs; kill %1; unalias -a
[1]+  Running                 sleep "$1" &
# The tools keep up with a watch.
$ etcdctl watch k -w json | jq -r '.Events[].kv.value' | sed 's/$//' | tr -d ' ' | uniq | awk '{print $1}' | xargs -n1 | base64 -d &
$ sleep 1; etcdctl put k $'one\n' >/dev/null; sleep 1; echo between; etcdctl put k $'two\n' >/dev/null; sleep 1; kill $!
one
between
two
