# A unit's own start limit is followed. With none, a service that always fails is tried again for ever.
$ cat >/etc/systemd/system/etcd.service <<'EOF2'
> [Unit]
> StartLimitIntervalSec=0
> [Service]
> Environment=ETCD_HEARTBEAT_INTERVAL=500
> ExecStart=/usr/bin/etcd
> Restart=always
> RestartSec=0
> EOF2
$ systemctl start etcd; sleep 20.5; systemctl show etcd -p ActiveState,NRestarts
ActiveState=activating
NRestarts=25
$ systemctl stop etcd; sed -i 's/StartLimitIntervalSec=0/StartLimitBurst=2/' /etc/systemd/system/etcd.service; systemctl daemon-reload
$ systemctl start etcd; sleep 5; systemctl is-active etcd; journalctl -u etcd --since '6 sec ago' | grep -c 'too quickly'
failed
1
# An empty value in a drop-in clears a list.
$ mkdir /etc/systemd/system/etcd.service.d; printf '[Service]\nEnvironment=\n' >/etc/systemd/system/etcd.service.d/own.conf
$ systemctl daemon-reload; systemctl reset-failed etcd; systemctl start etcd; etcdctl put a 1
OK
$ pgrep -c -u etcd etcd; ps -C etcd -o pid=,cmd= | wc -w; pgrep -c consul
1
2
0
[1]
$ sleep 9 & ps -p $! -o comm=; jobs -rp | wc -l; wait; jobs -rp | wc -l
sleep
1
0
$ echo RestartPreventExitStatus=1 >>/etc/systemd/system/etcd.service; systemctl daemon-reload; systemctl restart etcd
systemctl: RestartPreventExitStatus= is not supported in a unit file
[1]
