# Run this under `raftarium up`. It has the cache follow m3 through one outage, in which a key is deleted.
set -e
raftarium exec 'etcdctl put app/colour red; etcdctl put app/size large' >/dev/null
./cache "${ETCDCTL_ENDPOINTS##*,}" >cache.log &
trap "kill $!" EXIT
until grep -qs red cache.log; do sleep 0.1; done

raftarium exec 'sim crash m3'
raftarium exec 'etcdctl del app/size; etcdctl put app/colour blue; etcdctl compact 5' >/dev/null
raftarium exec 'sim start m3'

until grep -q blue cache.log; do sleep 0.1; done
echo "The cache has $(tail -1 cache.log)"
echo "etcd has $(raftarium exec 'etcdctl get --prefix app/' | xargs)"
