package config

import "strings"

type kind int

const (
	textKind kind = iota
	durationKind
	booleanKind
	integerKind
	unsignedKind
	listKind
	dictionaryKind
	// A section's keys are merged one by one with those of other files. A record stays whole.
	sectionKind
	recordKind
	// opaqueKind is a value whose inside is not looked at.
	opaqueKind
)

// shape is what a key's value must look like.
type shape struct {
	kind kind
	// element is set for a list or a dictionary, and fields for a section or a record.
	element *shape
	fields  map[string]*shape
}

var (
	text     = &shape{kind: textKind}
	duration = &shape{kind: durationKind}
	boolean  = &shape{kind: booleanKind}
	integer  = &shape{kind: integerKind}
	unsigned = &shape{kind: unsignedKind}
	opaque   = &shape{kind: opaqueKind}
	texts    = listOf(text)
	labels   = dictionaryOf(text)
)

func listOf(element *shape) *shape { return &shape{kind: listKind, element: element} }

func dictionaryOf(element *shape) *shape { return &shape{kind: dictionaryKind, element: element} }

// keys gives the names, with spaces between, that have each shape.
type keys map[*shape]string

func section(names keys) *shape {
	fields := map[string]*shape{}
	for of, list := range names {
		for name := range strings.FieldsSeq(list) {
			fields[name] = of
		}
	}
	return &shape{kind: sectionKind, fields: fields}
}

func record(names keys) *shape { return &shape{kind: recordKind, fields: section(names).fields} }

// at follows a key with dots, such as ports.http.
func (s *shape) at(key string) *shape {
	for name := range strings.SplitSeq(key, ".") {
		s = s.fields[name]
	}
	return s
}

var checkShape = record(keys{
	text: `id name notes service_id token status http method body tcp docker_container_id shell grpc alias_node
		alias_service`,
	duration:            "interval timeout ttl deregister_critical_service_after",
	boolean:             "grpc_use_tls tls_skip_verify",
	integer:             "output_max_size success_before_passing failures_before_critical",
	texts:               "args",
	dictionaryOf(texts): "header",
})

var serviceShape = record(keys{
	text:               "kind id name address token",
	boolean:            "enable_tag_override",
	integer:            "port",
	texts:              "tags",
	labels:             "meta",
	opaque:             "proxy connect",
	checkShape:         "check",
	listOf(checkShape): "checks",

	section(keys{integer: "passing warning"}):                    "weights",
	dictionaryOf(record(keys{text: "address", integer: "port"})): "tagged_addresses",
})

var (
	tokensShape = section(keys{
		text: "master replication agent_master default agent", opaque: "managed_service_provider",
	})
	aclShape = section(keys{
		text:     "down_policy default_policy disabled_ttl",
		duration: "policy_ttl role_ttl token_ttl",
		boolean: `enabled enable_token_replication enable_key_list_policy enable_token_persistence
			msp_disable_bootstrap`,
		tokensShape: "tokens",
	})
	autopilotShape = section(keys{
		text:     "redundancy_zone_tag upgrade_version_tag",
		duration: "last_contact_threshold server_stabilization_time",
		boolean:  "cleanup_dead_servers disable_upgrade_migration",
		integer:  "max_trailing_logs",
		unsigned: "min_quorum",
	})
	dnsShape = section(keys{
		duration: "max_stale node_ttl recursor_timeout cache_max_age",
		boolean: `allow_stale disable_compression enable_truncate only_passing enable_additional_node_meta_txt use_cache
			prefer_namespace`,
		integer: "a_record_limit udp_answer_limit",
		labels:  "service_ttl",

		section(keys{unsigned: "refresh retry expire min_ttl"}): "soa",
	})
	gossipShape = section(keys{
		duration: "gossip_interval probe_interval probe_timeout",
		integer:  "gossip_nodes suspicion_mult retransmit_mult",
	})
	limitsShape = section(keys{
		duration: "https_handshake_timeout rpc_handshake_timeout",
		integer:  "http_max_conns_per_client rpc_max_burst rpc_max_conns_per_client rpc_rate",
		unsigned: "kv_max_value_size txn_max_req_len",
	})
	portsShape = section(keys{
		integer: `dns http https serf_lan serf_wan server grpc proxy_min_port proxy_max_port sidecar_min_port
			sidecar_max_port expose_min_port expose_max_port`,
	})
	telemetryShape = section(keys{
		text: `circonus_api_app circonus_api_token circonus_api_url circonus_broker_id circonus_broker_select_tag
			circonus_check_display_name circonus_check_force_metric_activation circonus_check_id
			circonus_check_instance_id circonus_check_search_tag circonus_check_tags circonus_submission_interval
			circonus_submission_url dogstatsd_addr metrics_prefix statsd_address statsite_address`,
		duration: "prometheus_retention_time",
		boolean:  "disable_hostname filter_default",
		texts:    "dogstatsd_tags prefix_filter",
	})
)

// agentShape has every key of Consul 1.7.3, with those that it takes from a file and then overrides.
var agentShape = section(keys{
	text: `acl_agent_master_token acl_agent_token acl_datacenter acl_default_policy acl_down_policy acl_master_token
		acl_replication_token acl_token advertise_addr advertise_addr_ipv4 advertise_addr_ipv6 advertise_addr_wan
		advertise_addr_wan_ipv4 bind_addr ca_file ca_path cert_file client_addr domain alt_domain data_dir datacenter
		encrypt key_file log_level log_file node_id node_name pid_file primary_datacenter serf_lan serf_wan server_name
		syslog_facility tls_cipher_suites tls_min_version ui_content_path ui_dir segment acl_disabled_ttl ae_interval
		check_deregister_interval_min check_reap_interval revision sync_coordinate_interval_min version
		version_prerelease`,
	duration: `acl_ttl check_update_interval default_query_time discovery_max_stale log_rotate_duration max_query_time
		raft_snapshot_interval reconnect_timeout reconnect_timeout_wan retry_interval retry_interval_wan
		session_ttl_min`,
	boolean: `acl_enable_key_list_policy acl_enforce_version_8 bootstrap disable_anonymous_signature disable_coordinates
		disable_host_node_id disable_http_unprintable_char_filter disable_keyring_file disable_remote_exec
		disable_update_check discard_check_output enable_acl_replication enable_agent_tls_for_checks
		enable_central_service_config enable_debug enable_script_checks enable_local_script_checks enable_syslog
		encrypt_verify_incoming encrypt_verify_outgoing leave_on_terminate log_json rejoin_after_leave server
		skip_leave_on_interrupt tls_prefer_server_cipher_suites translate_wan_addrs ui verify_incoming
		verify_incoming_https verify_incoming_rpc verify_outgoing verify_server_hostname non_voting_server`,
	integer: `bootstrap_expect check_output_max_size log_rotate_bytes log_rotate_max_files protocol raft_protocol
		raft_snapshot_threshold raft_trailing_logs retry_max retry_max_wan segment_limit segment_name_limit
		sync_coordinate_rate_target`,
	texts:  "recursors retry_join retry_join_wan start_join start_join_wan",
	labels: "node_meta tagged_addresses",
	opaque: "watches segments snapshot_agent consul",

	aclShape:             "acl",
	autopilotShape:       "autopilot",
	checkShape:           "check",
	listOf(checkShape):   "checks",
	dnsShape:             "dns_config",
	gossipShape:          "gossip_lan gossip_wan",
	limitsShape:          "limits",
	portsShape:           "ports",
	serviceShape:         "service",
	listOf(serviceShape): "services",
	telemetryShape:       "telemetry",

	section(keys{text: "dns http https grpc"}):                                                "addresses",
	section(keys{boolean: "tls allow_tls", texts: "dns_san ip_san"}):                          "auto_encrypt",
	section(keys{opaque: "bootstrap"}):                                                        "config_entries",
	section(keys{boolean: "enabled", text: "ca_provider", opaque: "ca_config"}):               "connect",
	section(keys{texts: "block_endpoints allow_write_http_from", labels: "response_headers"}): "http_config",
	section(keys{duration: "leave_drain_time rpc_hold_timeout", integer: "raft_multiplier"}):  "performance",
	section(keys{text: "group mode user"}):                                                    "unix_sockets",
})

// aliases are the HTTP API's spellings, in lower case, that a file may use too.
var aliases = map[string]string{
	"deregistercriticalserviceafter": "deregister_critical_service_after",
	"dockercontainerid":              "docker_container_id",
	"scriptargs":                     "args",
	"serviceid":                      "service_id",
	"tlsskipverify":                  "tls_skip_verify",
}

func defaults(dev bool) settings {
	all := settings{
		"bind_addr": "0.0.0.0", "client_addr": "127.0.0.1", "datacenter": "dc1", "log_level": "INFO",
		"retry_interval": "30s", "retry_interval_wan": "30s", "check_output_max_size": 4096,
		"autopilot.cleanup_dead_servers": true, "autopilot.last_contact_threshold": "200ms",
		"autopilot.max_trailing_logs": 250, "autopilot.server_stabilization_time": "10s",
		"performance.raft_multiplier": 5, "ports.http": 8500, "ports.dns": 8600,
		"ports.server": 8300, "ports.serf_lan": 8301, "ports.serf_wan": 8302,
		"ports.proxy_min_port": 20000, "ports.proxy_max_port": 20255,
		"ports.sidecar_min_port": 21000, "ports.sidecar_max_port": 21255,
		"ports.expose_min_port": 21500, "ports.expose_max_port": 21755,
	}
	if dev {
		all.merge(settings{
			"bind_addr": "127.0.0.1", "log_level": "DEBUG", "server": true, "ui": true,
			"performance.raft_multiplier": 1, "ports.grpc": 8502,
		})
	}
	return all
}
