# The settings that an agent shows, and the files that it keeps. Recorded from Consul 1.7.3.
$ consul keygen | base64 -d | wc -c; [ "$(consul keygen)" != "$(consul keygen)" ]
32
$ consul agent -dev -node=desk -data-dir=kept >dev.log 2>&1 & DEV=$!
$ until consul kv put ready yes >/dev/null 2>&1; do sleep 1; done
$ curl -s localhost:8500/v1/agent/self | jq -c '.DebugConfig | {AdvertiseAddrLAN, AutopilotCleanupDeadServers, AutopilotLastContactThreshold, AutopilotMaxTrailingLogs, AutopilotMinQuorum, AutopilotServerStabilizationTime, BindAddr, Bootstrap, BootstrapExpect, ClientAddrs, DNSPort, DataDir, Datacenter, DevMode, EnableUI, EncryptKey, GRPCPort, HTTPAddrs, HTTPPort, HTTPSPort, LeaveOnTerm, LogLevel, NodeMeta, NodeName, PidFile, RejoinAfterLeave, RetryJoinLAN, RetryJoinIntervalLAN, RetryJoinMaxAttemptsLAN, SerfPortLAN, SerfPortWAN, ServerMode, ServerPort, SkipLeaveOnInt, StartJoinAddrsLAN, Version, ACLsEnabled, AdvertiseAddrWAN, RetryJoinWAN}'
{"AdvertiseAddrLAN":"127.0.0.1","AutopilotCleanupDeadServers":true,"AutopilotLastContactThreshold":"200ms","AutopilotMaxTrailingLogs":250,"AutopilotMinQuorum":0,"AutopilotServerStabilizationTime":"10s","BindAddr":"127.0.0.1","Bootstrap":false,"BootstrapExpect":0,"ClientAddrs":["127.0.0.1"],"DNSPort":8600,"DataDir":"kept","Datacenter":"dc1","DevMode":true,"EnableUI":true,"EncryptKey":"hidden","GRPCPort":8502,"HTTPAddrs":["tcp://127.0.0.1:8500"],"HTTPPort":8500,"HTTPSPort":-1,"LeaveOnTerm":false,"LogLevel":"DEBUG","NodeMeta":{},"NodeName":"desk","PidFile":"","RejoinAfterLeave":false,"RetryJoinLAN":[],"RetryJoinIntervalLAN":"30s","RetryJoinMaxAttemptsLAN":0,"SerfPortLAN":8301,"SerfPortWAN":8302,"ServerMode":true,"ServerPort":8300,"SkipLeaveOnInt":true,"StartJoinAddrsLAN":[],"Version":"1.7.3","ACLsEnabled":false,"AdvertiseAddrWAN":"127.0.0.1","RetryJoinWAN":[]}
$ consul services register -name=my_service; grep -o 'Service name will not.*' dev.log | head -1
Registered service: my_service
Service name will not be discoverable via DNS due to invalid characters. Valid characters include all alpha-numerics and dashes.: service=my_service
$ curl -s -X PUT localhost:8500/v1/agent/check/register -d '{"Name": "cron", "TTL": "1m", "Notes": "hourly"}'; jq -c '[.Check.CheckID, .Check.Notes, .ChkType.TTL]' kept/checks/[0-9a-f][0-9a-f]*
["cron","hourly",60000000000]
$ echo one >one.txt; curl -s -T one.txt localhost:8500/v1/kv/up/; echo two | curl -s --upload-file - localhost:8500/v1/kv/up/two; consul kv get -recurse up
true
true
up/one.txt:one

up/two:two
$ curl -sS -T none.txt localhost:8500/v1/kv/up/
curl: Can't open 'none.txt'!
curl: try 'curl --help' or 'curl --manual' for more information
curl: (26) Failed to open/read local data from file/application
[26]
$ head -c 3000 /dev/zero | tr '\0' x | consul kv put long -; curl -si localhost:8500/v1/kv/long?raw | grep -i -e ^content-length -e ^transfer | tr -d '\r'
Success! Data written to: long
Content-Length: 3000
$ kill -9 $DEV; wait $DEV
[137]
$ echo '{"service": {"port": 1}}' >bad.json; consul agent -dev -config-file=bad.json 2>&1 | grep -o 'Error starting agent.*'
Error starting agent: error="Failed to register service "": Service name missing"
