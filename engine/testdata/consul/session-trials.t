# The times that were measured on Consul 1.7.3, with three servers. lock.t has the holder that is killed.
$ sim cluster consul dc1 --members s1,s2,s3 --cleanup-dead-servers=false
$ sim elect s3
$ API=127.0.0.1:8500/v1
$ create() { curl -s -X PUT -d "$1" $API/session/create | jq -r .ID; }
$ outlive() { until [ "$(curl -s $API/session/info/$1)" = '[]' ]; do sleep 0.1; done; }
$ acquire() { until [ "$(curl -s -X PUT "$API/kv/$1?acquire=$2")" = true ]; do sleep 0.1; done; }
$ elected() { until curl -s $API/status/leader | grep -q "$1"; do sleep 0.1; done; }
$ took() { local d=$((SECONDS - T)); [ $d -ge $1 ] && [ $d -le $2 ] && echo "from $1 to $2 s" || echo "$d s"; }
# A session of 10 s lasted 20.4 s.
$ T=$SECONDS; outlive $(create '{"TTL": "10s"}'); took 20 21
from 20 to 21 s
# With the leader killed at 12 s, it ended 20.1 s after the election.
$ S=$(create '{"TTL": "10s"}'); sleep 12; sim crash s3; elected '0.[12]:'; T=$SECONDS; outlive $S; took 19 21
from 19 to 21 s
$ sim start s3; sleep 15; sim elect s3
# A lock delay of 10 m was cut to 60 s, and the next leader kept it.
$ HEIR=$(create '{"Checks": []}'); S=$(create '{"LockDelay": "10m"}'); acquire long $S
$ curl -s -X PUT $API/session/destroy/$S; echo; T=$SECONDS; sleep 12; sim crash s3; acquire long $HEIR; took 60 61
true
from 60 to 61 s
# A delay of 20 s that had run out began again when the servers restarted, and replayed their logs.
$ S=$(create '{"LockDelay": "20s"}'); acquire again $S; curl -s -X PUT $API/session/destroy/$S; echo; sleep 25
true
$ sim crash s1 s2; sim start s1 s2 s3; elected 8300; T=$SECONDS; acquire again $HEIR; took 19 21
from 19 to 21 s
# A session ends when its node's serfHealth turns critical, however it is renewed.
$ sleep 15; sim elect s1; S=$(create '{"Node": "s2", "TTL": "1h"}'); acquire local $S
$ sim crash s2; T=$SECONDS; outlive $S; took 4 15; consul kv get -detailed local | grep Session
from 4 to 15 s
Session          -
$ sim check
ok
