# Commands that a manual gives for three machines, typed into one shell. Each runs where its addresses are.
$ ALL=a=http://10.0.1.10:2380,b=http://10.0.1.11:2380,c=http://10.0.1.12:2380
$ serve() { name=$1; ip=$2; shift 2; etcd --name $name --data-dir data.etcd --initial-cluster $ALL \
>   --listen-peer-urls http://$ip:2380 --initial-advertise-peer-urls http://$ip:2380 \
>   --listen-client-urls http://$ip:2379,http://127.0.0.1:2379 --advertise-client-urls http://$ip:2379 "$@"; }
$ serve a 10.0.1.10 2>a.log & serve b 10.0.1.11 2>b.log & serve c 10.0.1.12 2>c.log & sleep 5
$ etcdctl put k v; etcdctl member list | cut -d, -f2-4 | sort
OK
 started, a, http://10.0.1.10:2380
 started, b, http://10.0.1.11:2380
 started, c, http://10.0.1.12:2380
# Each has a data folder of its own, and its own loopback address.
$ ls data.etcd; ssh 10.0.1.12 'ls data.etcd; etcdctl endpoint status | cut -d, -f2'; etcdctl member list | grep ', c,' | cut -d, -f1
member
member
 9d480e1db4ddec45
9d480e1db4ddec45
# A login lasts until exit, and has its own variables and files.
$ X=1; echo here >note
$ ssh admin@10.0.1.11
$ hostname; echo "[$X]"; cat note
10.0.1.11
[]
cat: note: No such file or directory
[1]
$ pkill etcd; sleep 1; pgrep etcd || etcdctl get k
Error: context deadline exceeded
[1]
$ exit
[1]
$ echo "[$X]"; scp note 10.0.1.11:/tmp/ && ssh 10.0.1.11 cat /tmp/note
\[1]
here
$ ssh -o StrictHostKeyChecking=no 10.0.1.11 <<EOF
> hostname -i
> EOF
10.0.1.11
# A machine cannot bind another's address.
$ ssh 10.0.1.11 etcd --listen-peer-urls http://10.0.1.10:2390 2>&1 | jq -r 'select(.level == "fatal").error'
listen tcp 10.0.1.10:2390: bind: cannot assign requested address
# sim knows the members too, and starts one as it was last started.
$ sim start b; sleep 3; etcdctl --endpoints=10.0.1.11:2379 get k --print-value-only; grep -c 'restarting local member' b.log
v
1
$ sim check
ok
