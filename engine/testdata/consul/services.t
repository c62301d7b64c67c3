# The catalog's commands, services in files, maintenance and validate. Recorded from Consul 1.7.3.
$ sim cluster consul dc1 --members s1
$ consul services register -name=web -id=web-1 -port=80 -tag=v2 -tag=blue -meta=team=shop -tagged-address=wan=198.51.100.1:8080
Registered service: web
$ cat >db.hcl <<EOF
> services { name = "db" port = 5432 check { ttl = "1h" status = "passing" } }
> services { name = "web" id = "web-2" tags = ["blue"] }
> EOF
$ consul services register db.hcl; sleep 2; consul catalog services
Registered service: db
Registered service: web
consul
db
web
$ consul catalog services -tags | sed 's/ *$//'; consul catalog services -node=s1 -tags | sed 's/ *$//'
consul
db
web         blue,v2
consul
db
web         blue,blue,v2
$ consul catalog services -node=nobody; consul catalog services -node-meta=rack=1
No services match the given query - try expanding your search.
No services match the given query - try expanding your search.
$ consul catalog nodes -service=web | awk '{print $1, length($2), $3, $4}'
Node 2 Address DC
s1 8 127.0.0.1 dc1
s1 8 127.0.0.1 dc1
$ consul catalog nodes -detailed | cut -c45-
Address    DC   TaggedAddresses                                                       Meta
127.0.0.1  dc1  lan=127.0.0.1, lan_ipv4=127.0.0.1, wan=127.0.0.1, wan_ipv4=127.0.0.1  consul-network-segment=
$ consul catalog nodes -service=absent; consul catalog nodes -node-meta=rack=1
No nodes match the given query - try expanding your search.
No nodes match the given query - try expanding your search.
$ consul catalog nodes extra
Too many arguments (expected 0, got 1)
[1]
$ consul catalog nodes -node-meta=rack 2>&1 | head -1
invalid value "rack" for flag -node-meta: Missing "=" value in argument: rack
$ consul catalog services -datacenter=dc9
Error listing services: Unexpected response code: 500 (No path to datacenter)
[1]
$ consul maint; consul maint -enable -reason=disk; consul maint | grep .
Node maintenance is now enabled
Node:
  Name:   s1
  Reason: disk
$ consul maint -disable; consul maint -enable -service=db; consul maint | grep .
Node maintenance is now disabled
Service maintenance is now enabled for "db"
Service:
  ID:     db
  Reason: Maintenance mode is enabled for this service, but no reason was provided. This is a default message.
$ consul maint -disable -service=db; consul maint
Service maintenance is now disabled for "db"
$ consul maint -enable -service=absent
Error enabling service maintenance: Unexpected response code: 404 (No service registered with ID "absent")
[1]
$ consul maint -enable -disable; consul maint -reason=x; consul maint -service=db
Only one of -enable or -disable may be provided
Reason may only be provided with -enable
Service requires either -enable or -disable
[1]
$ consul services register -name=a db.hcl; consul services deregister; consul services deregister -id=a db.hcl
Service registration requires arguments or -id, not both.
Service deregistration requires at least one argument or -id.
Service deregistration requires arguments or -id, not both.
[1]
$ consul services register -name=a -address=0.0.0.0; consul services register -name=a -meta=a.b=c
Error registering service "a": Unexpected response code: 400 (Invalid service address)
Error registering service "a": Unexpected response code: 400 (Invalid Service Meta: Couldn't load metadata pair ('a.b', 'c'): Key contains invalid characters)
[1]
$ consul services register -name=a -tagged-address=wan=h:x; consul services register absent.json
Invalid Tagged Address: strconv.Atoi: parsing "x": invalid syntax
Error: config: Open failed on absent.json. open absent.json: no such file or directory
[1]
$ echo '{"service": {"port": 1}}' >a.json; consul services register a.json
Error registering service "": Unexpected response code: 400 (Missing service name)
[1]
$ echo '{"service": {"name": "a", "check": {"notes": "no TTL"}}}' >a.json; consul services register a.json
Error registering service "a": Unexpected response code: 400 (Invalid check: TTL must be > 0 for TTL checks)
[1]
$ echo '{"service": {"name": "a", "check": {"ttl": "1s", "status": "up"}}}' >a.json; consul services register a.json
Error registering service "a": Unexpected response code: 400 (Status for checks must 'passing', 'warning', 'critical')
[1]
$ echo '{"name": "a"}' >a.json; consul services register a.json 2>&1 | grep .
Error: Error parsing a.json: 1 error occurred:
	* invalid config key name
$ consul services deregister db.hcl; consul services deregister -id=absent; sleep 2; consul catalog services
Deregistered service: db
Deregistered service: web-2
Deregistered service: absent
consul
web
$ mkdir conf; echo 'bind_addr = "127.0.0.1"' >conf/a.hcl; consul validate conf
Config validation failed: data_dir cannot be empty
[1]
$ echo '{"data_dir": "d", "connect": {"enabled": true}}' >conf/b.json; consul validate conf; consul validate -quiet conf
Configuration is valid!
$ consul validate; consul validate -config-format=yaml conf; consul validate -config-format=json conf
Must specify at least one config file or directory
-config-format must be either 'hcl' or 'json
Config validation failed: Error parsing conf/a.hcl: invalid character 'b' looking for beginning of value
[1]
$ printf 'ports { http = 1 }\nports { dns = 2 }' >c.hcl; consul validate c.hcl 2>log; echo $?; head -1 log
2
panic: ports: []map[string]interface{} with more than one element not supported: [map[http:%!s(int=1)] map[dns:%!s(int=2)]]
