# Each line runs on one member, with a real etcdctl and with ours. Numbers and the widths of columns are not compared.
etcdctl version; etcdctl put a 1; etcdctl put b 2 -w json; etcdctl get a -w fields --hex
for w in simple table json fields; do etcdctl endpoint status -w $w; done
for w in simple table json fields; do etcdctl endpoint hashkv -w $w; done
for w in simple table json fields; do etcdctl endpoint health -w $w 2>/dev/null; done
for w in simple table json fields; do etcdctl member list -w $w; etcdctl member list --hex -w $w; done
printf '\nput a 2\nget a\ndel z\n\n\n' | etcdctl txn -w json
{ echo 'watch a --rev 1'; sleep 0.5; } | etcdctl watch -i -w json
etcdctl watch -i --progress-notify </dev/null
etcdctl del x y
etcdctl del x y --range
etcdctl get a --count-only -w fields
etcdctl get a --min-mod-rev 1
etcdctl get a --stream
etcdctl get a --auth-jwt-token x
etcdctl member list --consistency s
etcdctl lease grant 60 -w fields --hex; etcdctl lease list -w json
etcdctl lock l false
etcdctl lock l -- sh -c 'exit 3'
etcdctl defrag; etcdctl alarm list; etcdctl compact 2
etcdctl get a --debug 2>&1 | grep ^ETCDCTL_
etcdctl snapshot save
etcdctl snapshot save a.db
etcdctl snapshot status a.db -w table 2>&1 | grep -i 'hash\|deprecated'
etcdctl snapshot restore a.db --data-dir d
mkdir e; etcdctl snapshot restore a.db --data-dir e
etcdctl snapshot restore a.db --data-dir d
etcdctl snapshot restore a.db --data-dir f --bump-revision 5 --mark-compacted
etcdctl defrag --data-dir d
etcdutl version; for w in simple table json fields; do etcdutl snapshot status a.db -w $w; done
etcdutl snapshot restore a.db --data-dir g; etcdutl defrag --data-dir g
etcdutl defrag --data-dir none
etcdutl hashkv none
etcdutl hashkv a.db --rev 99
for w in simple table json fields; do etcdutl hashkv a.db -w $w; done
