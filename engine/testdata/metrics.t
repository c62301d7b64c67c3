# Each series moves when what it measures does.
$ sim cluster etcd; sim elect m1; sleep 6; m() { curl -s $1/metrics | grep -E "^($2)"; }; M1=m1:2379; M2=m2:22379
$ m $M1 'etcd_server_(id|version|quota|leader_changes)|etcd_cluster|etcd_network_active'
etcd_cluster_version{cluster_version="3.7"} 1
etcd_network_active_peers{Local="b71f75320dc06a6c",Remote="628170c800dbcee"} 1
etcd_network_active_peers{Local="b71f75320dc06a6c",Remote="9e737febb6b99eee"} 1
etcd_server_id{server_id="b71f75320dc06a6c"} 1
etcd_server_leader_changes_seen_total 2
etcd_server_quota_backend_bytes 2.147483648e+09
etcd_server_version{server_version="3.7.4"} 1
$ for k in a b a; do etcdctl put $k 1; done; etcdctl put c 1 --lease 5; etcdctl del b; etcdctl compact 3
OK
OK
OK
Error: etcdserver: requested lease not found
1
compacted revision 3
$ m $M1 'grpc_server_handled|etcd_mvcc|etcd_debugging_mvcc_(keys|c)'; m $M2 'etcd_mvcc_put'
etcd_debugging_mvcc_compact_revision 3
etcd_debugging_mvcc_current_revision 5
etcd_debugging_mvcc_keys_total 1
etcd_mvcc_db_total_size_in_bytes 20480
etcd_mvcc_db_total_size_in_use_in_bytes 16384
etcd_mvcc_put_total 3
grpc_server_handled_total{grpc_code="NotFound",grpc_method="Put",grpc_service="etcdserverpb.KV",grpc_type="unary"} 1
grpc_server_handled_total{grpc_code="OK",grpc_method="Compact",grpc_service="etcdserverpb.KV",grpc_type="unary"} 1
grpc_server_handled_total{grpc_code="OK",grpc_method="DeleteRange",grpc_service="etcdserverpb.KV",grpc_type="unary"} 1
grpc_server_handled_total{grpc_code="OK",grpc_method="Put",grpc_service="etcdserverpb.KV",grpc_type="unary"} 3
etcd_mvcc_put_total 3
$ m $M1 'etcd_server_proposals_(committed|applied)'; etcdctl endpoint status -w json | jq -c '.[0].Status | [.raftIndex, .dbSize]'
etcd_server_proposals_applied_total 15
etcd_server_proposals_committed_total 15
[15,20480]
$ etcdctl watch a >/dev/null & sleep 1; m $M1 'etcd_debugging_mvcc_watch'; kill $!
etcd_debugging_mvcc_watch_stream_total 1
etcd_debugging_mvcc_watcher_total 1
# A slow disk shows in both histograms, and in late heartbeats.
$ H='etcd_disk.*(le="0.256"|le="0.512"|count)|etcd_server_heartbeat'; m $M1 "$H"
etcd_disk_backend_commit_duration_seconds_bucket{le="0.256"} 4
etcd_disk_backend_commit_duration_seconds_bucket{le="0.512"} 4
etcd_disk_backend_commit_duration_seconds_count 4
etcd_disk_wal_fsync_duration_seconds_bucket{le="0.256"} 14
etcd_disk_wal_fsync_duration_seconds_bucket{le="0.512"} 14
etcd_disk_wal_fsync_duration_seconds_count 14
etcd_server_heartbeat_send_failures_total 0
$ sim disk m1 --latency 400ms; etcdctl put a 2; sleep 1; sim disk m1 --restore; m $M1 "$H"
OK
etcd_disk_backend_commit_duration_seconds_bucket{le="0.256"} 4
etcd_disk_backend_commit_duration_seconds_bucket{le="0.512"} 5
etcd_disk_backend_commit_duration_seconds_count 5
etcd_disk_wal_fsync_duration_seconds_bucket{le="0.256"} 14
etcd_disk_wal_fsync_duration_seconds_bucket{le="0.512"} 15
etcd_disk_wal_fsync_duration_seconds_count 15
etcd_server_heartbeat_send_failures_total 2
# So does a slow link, at the next sample, and a peer that is down.
$ sim link m1 m2 --latency 20ms; sleep 30; m $M1 'etcd_network_peer_round.*9e737febb6b99eee.*(le="0.0(016|256|512)"|\} [0-9]$)' | grep -E '0016|0256|0512|count'
etcd_network_peer_round_trip_time_seconds_bucket{To="9e737febb6b99eee",le="0.0016"} 1
etcd_network_peer_round_trip_time_seconds_bucket{To="9e737febb6b99eee",le="0.0256"} 1
etcd_network_peer_round_trip_time_seconds_bucket{To="9e737febb6b99eee",le="0.0512"} 2
etcd_network_peer_round_trip_time_seconds_count{To="9e737febb6b99eee"} 2
$ sim crash m3; sleep 1; m $M1 'etcd_network_(active|peer_sent)'
etcd_network_active_peers{Local="b71f75320dc06a6c",Remote="628170c800dbcee"} 0
etcd_network_active_peers{Local="b71f75320dc06a6c",Remote="9e737febb6b99eee"} 1
etcd_network_peer_sent_failures_total{To="628170c800dbcee"} 10
# A proposal that finds no quorum is pending, and then has failed.
$ sim crash m2; etcdctl put a 3 & sleep 0.5; m $M1 'etcd_server_proposals_(pending|failed)'; wait $!; sleep 1; m $M1 'etcd_server_proposals_(pending|failed)'
etcd_server_proposals_failed_total 0
etcd_server_proposals_pending 1
Error: context deadline exceeded
etcd_server_proposals_failed_total 1
etcd_server_proposals_pending 0
$ sim start m2 m3; sleep 5; m $M1 'etcd_server_leader_changes'
etcd_server_leader_changes_seen_total 3
# Counters start again with the process.
$ m $M2 'etcd_server_leader_changes|process_start'
etcd_server_leader_changes_seen_total 1
process_start_time_seconds 1.767225646e+09
$ curl -s $M1/metrics | grep -c '^# TYPE'
33
