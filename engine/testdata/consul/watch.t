# consul watch, operator autopilot, reload and info.
$ sim cluster consul dc1 --members s1,s2,s3
$ consul watch -type=key -key=color; consul kv put color red; consul watch -type=key -key=color | grep -v -e CreateIndex -e ModifyIndex
null
Success! Data written to: color
{
    "Key": "color",
    "LockIndex": 0,
    "Flags": 0,
    "Value": "cmVk",
    "Session": ""
}
# The handler runs at once, and then after each change. A write that changes nothing is none.
$ consul watch -type=keyprefix -prefix=app/ 'jq -c "[.[]? | .Key]"' & P=$!; sleep 1
[]
$ for key in app/a app/a other app/b; do consul kv put $key 1 >/dev/null; sleep 1; done; kill $P; wait $P
["app/a"]
["app/a","app/b"]
$ consul watch -type=key -key=color '[ $CONSUL_INDEX = $(jq .ModifyIndex) ] && exit 3'
Error executing handler: exit status 3
[1]
$ consul watch -type=services; consul watch -type=nodes | jq -r '.[].Node'
{
    "consul": []
}
s1
s2
s3
$ consul watch -type=service -service=consul -passingonly=true | jq -c '.[0] | (.Service | del(.Meta, .CreateIndex, .ModifyIndex)), (.Checks[] | del(.CreateIndex, .ModifyIndex))'
{"ID":"consul","Service":"consul","Tags":[],"Port":8300,"Address":"","Weights":{"Passing":1,"Warning":1},"EnableTagOverride":false,"Proxy":{"MeshGateway":{},"Expose":{}},"Connect":{}}
{"Node":"s1","CheckID":"serfHealth","Name":"Serf Health Status","Status":"passing","Notes":"","Output":"Agent alive and reachable","ServiceID":"","ServiceName":"","ServiceTags":[],"Type":"","Definition":{"Interval":"0s","Timeout":"0s","DeregisterCriticalServiceAfter":"0s","HTTP":"","Header":null,"Method":"","Body":"","TLSSkipVerify":false,"TCP":""}}
$ consul watch -type=service -service=consul -tag=none; consul watch -type=checks -service=none
[]
[]
$ sim elect s1; consul watch -type=checks -state=critical 'jq -c "map(.Node)"' & P=$!; sleep 1; consul operator autopilot set-config -cleanup-dead-servers=false; sim crash s3; sleep 30; kill $P
[]
Configuration updated!
["s3"]
$ timeout 30 consul watch -type=checks -state=bogus 2>log; cut -d " " -f 2- log
[ERROR] watch.watch: Watch errored: type=checks error="Unsupported state: bogus" retry=5s
[ERROR] watch.watch: Watch errored: type=checks error="Unsupported state: bogus" retry=20s
[ERROR] watch.watch: Watch errored: type=checks error="Unsupported state: bogus" retry=45s
$ for flags in -type=key -type=keyprefix -type=service -type=nope -type=connect_roots '-type=nodes -tag=x' '-type=checks -service=a -state=any' '-type=nodes -passingonly=x'; do consul watch $flags; done
Must specify a single key to watch
Must specify a single prefix to watch
Must specify a single service to watch
Unsupported watch type: nope
Type connect_roots is not supported in the CLI tool
Invalid parameters: [tag]
Cannot specify service and state
Failed to parse passingonly flag: strconv.ParseBool: parsing "x": invalid syntax
[1]
$ consul watch -type=event
-type=event is not supported: Raftarium does not model Consul's user events
[1]
$ consul operator autopilot set-config -min-quorum=3 -server-stabilization-time=90s -redundancy-zone-tag=az; consul operator autopilot get-config
Configuration updated!
CleanupDeadServers = false
LastContactThreshold = 200ms
MaxTrailingLogs = 250
MinQuorum = 3
ServerStabilizationTime = 1m30s
RedundancyZoneTag = "az"
DisableUpgradeMigration = false
UpgradeVersionTag = ""
$ consul operator autopilot set-config -last-contact-threshold=5 2>&1 | sed -n '1p;$p'
invalid value "5" for flag -last-contact-threshold: time: missing unit in duration 5
Failed to parse args: invalid value "5" for flag -last-contact-threshold: time: missing unit in duration 5
$ consul reload; consul info | grep -A4 '^agent:' | grep -e agent -e services
Configuration reload triggered
agent:
	services = 0
