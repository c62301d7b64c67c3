# A unit of one's own, with a file of variables.
$ cat >/etc/systemd/system/etcd.service <<'EOF'
> [Unit]
> Description=Our etcd
> [Service]
> Type=notify
> Environment="ETCD_NAME=solo"
> EnvironmentFile=/etc/etcd.env
> ExecStart=/usr/local/bin/etcd \
>   --data-dir ${DIR} $MORE
> Restart=on-failure
> RestartSec=5
> EOF
$ sudo systemctl enable --now etcd
Created symlink /etc/systemd/system/multi-user.target.wants/etcd.service → /etc/systemd/system/etcd.service.
Job for etcd.service failed because of unavailable resources or another system error.
See "systemctl status etcd.service" and "journalctl -xeu etcd.service" for details.
[1]
$ printf 'DIR="/var/lib/etcd"\nMORE=--heartbeat-interval 500\n' >/etc/etcd.env; systemctl start etcd
Job for etcd.service failed because the control process exited with error code.
See "systemctl status etcd.service" and "journalctl -xeu etcd.service" for details.
[1]
$ systemctl is-active etcd; journalctl -u etcd -o cat | tail -3 | cut -c1-150
activating
{"level":"warn","ts":"2026-01-01T00:00:00.011000Z","msg":"failed to verify flags","error":"--election-timeout[1000ms] should be at least as 5 times as
etcd.service: Main process exited, code=exited, status=1/FAILURE
etcd.service: Failed with result 'exit-code'.
# The variables are read at each start, so the next automatic one succeeds.
$ sed -i /MORE/d /etc/etcd.env; sleep 8; systemctl is-active etcd; etcdctl member list | cut -d, -f3
active
 solo
$ kill -9 $(systemctl show -p MainPID --value etcd); systemctl status etcd -n 0
● etcd.service - Our etcd
     Loaded: loaded (/etc/systemd/system/etcd.service; enabled; preset: enabled)
     Active: activating (auto-restart) since Thu 2026-01-01 00:00:08 UTC; 5ms ago
   Main PID: 400002 (code=killed, status=9/KILL)
[3]
$ sleep 8; systemctl show etcd -p NRestarts,ActiveState
NRestarts=2
ActiveState=active
# The unit itself is read only when systemd is told to.
$ sed -i 's/solo/renamed/' /etc/systemd/system/etcd.service; systemctl restart etcd; etcdctl member list | cut -d, -f3
Warning: The unit file, source configuration file or drop-ins of etcd.service changed on disk. Run 'systemctl daemon-reload' to reload units.
 solo
$ systemctl daemon-reload; service etcd restart; etcdctl member list | cut -d, -f3
 renamed
$ journalctl -u etcd -f -n 0 -o cat >followed & systemctl stop etcd; sleep 30; kill $!; tail -1 followed; systemctl is-active etcd
Stopped etcd.service - Our etcd.
inactive
[3]
$ journalctl -u etcd --since '10 sec ago'; journalctl -u etcd -p warning -o cat | sort -u
-- No entries --
Failed to start etcd.service - Our etcd.
etcd.service: Failed to load environment files: No such file or directory
etcd.service: Failed with result 'exit-code'.
etcd.service: Failed with result 'resources'.
etcd.service: Failed with result 'signal'.
# With Type=notify, a member that finds no quorum is given up after 90 s.
$ echo 'MORE=--initial-cluster renamed=http://localhost:2380,b=http://10.0.0.2:2380
> DIR=/var/lib/two' >/etc/etcd.env; SECONDS_BEFORE=$SECONDS; systemctl start etcd; echo $((SECONDS - SECONDS_BEFORE)); systemctl stop etcd
Job for etcd.service failed because a timeout was exceeded.
See "systemctl status etcd.service" and "journalctl -xeu etcd.service" for details.
90
$ systemctl start web; systemctl status web; systemctl stop kubelet
Failed to start web.service: Unit web.service not found.
Unit web.service could not be found.
systemctl: kubelet is not modelled: there are no containers, and etcd is the service etcd
[1]
$ printf '[Service]\nExecStart=/bin/bash -c etcd\n' >/etc/systemd/system/x.service; systemctl start x
systemctl: the ExecStart= of x.service must run consul or etcd itself
[1]
