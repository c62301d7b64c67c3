# Each server of `sim cluster` is a service on a machine of its own.
$ sim cluster consul --cleanup-dead-servers=false; sim elect s1; ssh s2 'systemctl is-active consul; pgrep -a consul | cut -d" " -f2-; cat /etc/consul.d/consul.json'
active
consul agent -config-dir=/etc/consul.d
{
  "autopilot": {
    "cleanup_dead_servers": false
  },
  "bind_addr": "127.0.0.2",
  "bootstrap_expect": 3,
  "client_addr": "127.0.0.2",
  "data_dir": "/data/s2",
  "datacenter": "dc1",
  "disable_update_check": true,
  "leave_on_terminate": false,
  "node_name": "s2",
  "retry_interval": "1s",
  "retry_join": [
    "127.0.0.1",
    "127.0.0.3"
  ],
  "server": true,
  "skip_leave_on_interrupt": true
}
$ ssh s2 'systemctl stop consul; journalctl -u consul -o cat | grep -o -e "Caught.*" -e "Exit code.*" -e "Main process.*"; consul members'
Caught: signal=terminated
Exit code: code=1
Main process exited, code=exited, status=1/FAILURE
Error retrieving members: Get http://127.0.0.2:8500/v1/agent/members?segment=_all: dial tcp 127.0.0.2:8500: connect: connection refused
[1]
$ ssh s2 systemctl start consul; ssh s3 pkill -9 consul; sim start s3; sleep 1; ssh s3 consul members | grep -c alive
3
# A reload takes new services, and one that fails changes nothing.
$ echo 'service { name = "web" port = 80 }' | ssh s2 'cat >/etc/consul.d/web.hcl; systemctl reload consul'; sleep 1; curl -s localhost:8500/v1/catalog/service/web | jq -r '.[].Node'
s2
$ ssh s2 'echo nonsense = 1 >/etc/consul.d/bad.hcl; consul reload; rm /etc/consul.d/*.hcl; consul reload'; sleep 1; curl -s localhost:8500/v1/catalog/service/web; echo
Error reloading: Unexpected response code: 500 (1 error occurred:
	* Failed to reload configs

)
Configuration reload triggered
[]
# Another file overrides what `sim` wrote, whichever of the two starts the server.
$ echo '{"leave_on_terminate": true}' | ssh s3 'cat >/etc/consul.d/leave.json'; sim stop s3; sim start s3; sim stop s3; consul members | awk '/^s3/ {print $3}'
left
# A unit as the deployment guide has it. With Type=notify, the agent is ready once it has joined.
$ cat >consul.service <<'EOF'
> [Unit]
> Description="HashiCorp Consul"
> [Service]
> Type=notify
> ExecStart=/usr/local/bin/consul agent -config-dir=/etc/consul.d/
> ExecReload=/bin/kill --signal HUP $MAINPID
> ExecStop=/usr/local/bin/consul leave
> KillMode=process
> KillSignal=SIGINT
> Restart=on-failure
> EOF
$ for h in 10.0.0.1 10.0.0.2; do scp consul.service $h:/etc/systemd/system/; ssh $h 'mkdir /etc/consul.d; cat >/etc/consul.d/consul.hcl' <<EOF
> datacenter = "west"
> data_dir = "/opt/consul"
> node_name = "n${h##*.}"
> server = true
> bootstrap_expect = 2
> performance { raft_multiplier = 1 }
> session_ttl_min = "2s"
> node_meta { rack = "r1" }
> EOF
> done
$ ssh 10.0.0.1 systemctl start consul
Job for consul.service failed because a timeout was exceeded.
See "systemctl status consul.service" and "journalctl -xeu consul.service" for details.
[1]
$ for h in 10.0.0.1 10.0.0.2; do ssh $h "echo 'retry_join = [\"10.0.0.1\"]' >/etc/consul.d/join.hcl; systemctl restart consul"; done; sleep 4; ssh 10.0.0.2 consul members
Node  Address        Status  Type    Build  Protocol  DC    Segment
n1    10.0.0.1:8301  alive   server  1.7.3  2         west  <all>
n2    10.0.0.2:8301  alive   server  1.7.3  2         west  <all>
$ ssh 10.0.0.2 "curl -s -X PUT -d '{\"TTL\": \"2s\"}' localhost:8500/v1/session/create | jq -c keys; curl -s localhost:8500/v1/catalog/node/n2 | jq -r .Node.Meta.rack"
["ID"]
r1
$ curl -s 10.0.0.2:8500/v1/status/leader
[7]
$ ssh 10.0.0.2 'pkill -9 consul; sleep 1; systemctl is-active consul; systemctl reload consul; sleep 3; systemctl stop consul; journalctl -u consul -o cat | grep -o -e Caught.* -e ^Graceful.* -e Deactivated.*'
active
Caught: signal=hangup
Deactivated successfully.
Graceful leave complete
$ ssh 10.0.0.2 'systemctl reload consul; echo ExecStop=/bin/rm x >>/etc/systemd/system/consul.service; systemctl daemon-reload; systemctl start consul'
consul.service is not active, cannot reload.
systemctl: ExecStop= in a unit file can run only `kill`, or a command such as `consul leave`
[1]
