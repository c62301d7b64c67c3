package config

import (
	"cmp"
	"strings"
	"time"

	"raftarium/engine/internal/refusal"
)

func notModelled(key, feature string) error {
	return refusal.Errorf("%s is not supported: Raftarium does not model %s", nameOf(key), feature)
}

// nameOf names a key with its flag, since either may have set it.
func nameOf(key string) string {
	for _, f := range keyFlags {
		if f.key == key {
			return key + " (-" + f.name + ")"
		}
	}
	return key
}

func (b *builder) noteUnmodelled(key, feature string) {
	b.unmodelled = cmp.Or(b.unmodelled, notModelled("this value of "+nameOf(key), feature))
}

// isOn reports whether a key has a value other than false, zero or nothing.
func (s settings) isOn(key string) bool {
	switch value := s[key].(type) {
	case []any:
		return len(value) > 0
	case map[string]any:
		return len(value) > 0
	default:
		return value != nil && value != false && value != 0 && value != ""
	}
}

// feature is something that is not modelled, and the keys that turn it on.
type feature struct{ name, keys string }

func refuseAny(given settings, prefix string, features []feature) error {
	for _, f := range features {
		for key := range strings.FieldsSeq(f.keys) {
			if given.isOn(key) {
				return notModelled(prefix+key, f.name)
			}
		}
	}
	return nil
}

// uncheckable are the features whose settings have rules of their own, which are not known here.
var uncheckable = []feature{
	{"Connect", "connect.ca_provider connect.ca_config config_entries.bootstrap"},
	{"Consul's TLS", "tls_cipher_suites"},
	{"more than one address for a network", "advertise_addr_ipv4 advertise_addr_ipv6 advertise_addr_wan_ipv4"},
}

func (b *builder) refuseUncheckable() {
	b.unchecked = cmp.Or(b.unchecked, refuseAny(b.settings, "", uncheckable))
	for _, service := range elementsOf[settings](b.settings, "services") {
		err := refuseAny(service, "a service's ", []feature{{"Connect", "kind proxy connect"}})
		b.unchecked = cmp.Or(b.unchecked, err)
	}
}

var agentFeatures = []feature{
	{"Connect", "connect.enabled"},
	{"Consul's TLS", `verify_incoming verify_incoming_https verify_incoming_rpc verify_outgoing verify_server_hostname
		auto_encrypt.tls auto_encrypt.allow_tls ca_file ca_path cert_file key_file`},
	{"watches in an agent's configuration; use `consul watch`", "watches"},
	{"other forms of the log; redirect the agent's output", "log_file log_json"},
	{"Consul Enterprise", "non_voting_server"},
	{"the translation of addresses", "translate_wan_addrs tagged_addresses"},
	{"changes to the HTTP API", `http_config.block_endpoints http_config.allow_write_http_from
		http_config.response_headers disable_http_unprintable_char_filter`},
	{"changes to a check's output", "discard_check_output"},
}

// fixed are the settings that are modelled only at their defaults.
var fixed = settings{
	"check_output_max_size": 4096, "encrypt_verify_incoming": true, "encrypt_verify_outgoing": true,
	"default_query_time": 5 * time.Minute, "max_query_time": 10 * time.Minute, "discovery_max_stale": time.Duration(0),
	"reconnect_timeout": 72 * time.Hour, "reconnect_timeout_wan": 72 * time.Hour,
	"raft_protocol": 3, "protocol": 2, "disable_host_node_id": true,
	"performance.leave_drain_time": 5 * time.Second, "performance.rpc_hold_timeout": 7 * time.Second,
	"limits.kv_max_value_size": 512 << 10, "limits.txn_max_req_len": 512 << 10, "limits.rpc_rate": -1,
	"gossip_lan.probe_interval": time.Second, "gossip_lan.probe_timeout": 500 * time.Millisecond,
	"gossip_lan.gossip_interval": 200 * time.Millisecond, "gossip_lan.suspicion_mult": 4,
	"gossip_wan.probe_interval": 5 * time.Second, "gossip_wan.probe_timeout": 3 * time.Second,
	"gossip_wan.gossip_interval": 500 * time.Millisecond, "gossip_wan.suspicion_mult": 6,
}

func (b *builder) refuseUnmodelled() error {
	for _, key := range sortedKeys(fixed) {
		given := b.settings[key]
		if agentShape.at(key).kind == durationKind {
			given = b.duration(key)
		}
		if b.has(key) && given != fixed[key] {
			const format = "%s = %v is not supported: Raftarium models only its default, %v"
			return refusal.Errorf(format, nameOf(key), b.settings[key], fixed[key])
		}
	}
	switch {
	case b.Ports.HTTPS != portOff:
		return notModelled("ports.https", "Consul's TLS")
	case b.Ports.SerfLAN == portOff || b.Ports.Server == portOff:
		return refusal.Errorf("ports.server and ports.serf_lan cannot be turned off in Raftarium")
	}
	return cmp.Or(b.unmodelled, refuseAny(b.settings, "", agentFeatures), b.refuseACLs(), b.refuseUnmodelledServices())
}

// refuseACLs lets through only the model's ACL, in which one token may do everything and nobody else anything.
func (b *builder) refuseACLs() error {
	const model = "Raftarium's only ACL is default_policy = \"deny\" with the one token of acl.tokens.master"
	switch {
	case !b.ACLEnabled:
		return nil
	case b.Server && or(b.settings, "acl.default_policy", b.text("acl_default_policy")) != "deny":
		return refusal.Errorf("this acl.default_policy is not supported: %s", model)
	case b.Server && b.MasterToken == "":
		return refusal.Errorf("acl.enabled with no master token is not supported: %s", model)
	case b.aclToken("default") != "":
		return refusal.Errorf("acl.tokens.default is not supported: %s", model)
	}
	for _, name := range []string{"agent", "agent_master", "replication"} {
		if token := b.aclToken(name); token != "" && b.MasterToken != "" && token != b.MasterToken {
			return refusal.Errorf("another token for acl.tokens.%s is not supported: %s", name, model)
		}
	}
	return nil
}

var checkFeatures = []feature{
	{"checks of any kind but TTL", "http tcp grpc args docker_container_id alias_node alias_service interval"},
	{"changes to a check's output", "output_max_size"},
}

func (b *builder) refuseUnmodelledServices() error {
	checks := elementsOf[settings](b.settings, "checks")
	for _, service := range elementsOf[settings](b.settings, "services") {
		checks = append(checks, checksOf(service)...)
	}
	for _, check := range checks {
		if err := refuseAny(check, "a check's ", checkFeatures); err != nil {
			return err
		}
	}
	return nil
}
