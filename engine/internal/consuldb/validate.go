package consuldb

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

// These are Consul's limits.
const (
	maxMetaPairs      = 64
	maxMetaKeyBytes   = 128
	maxMetaValueBytes = 512
	maxWeight         = 65535
	longestTTL        = 24 * time.Hour
)

var metaKeyPattern = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)

// ValidateMeta checks the metadata of a node or a service. Only Consul itself may use keys that begin with "consul-".
func ValidateMeta(meta map[string]string, isConsulsOwn bool) error {
	if len(meta) > maxMetaPairs {
		return fmt.Errorf("Node metadata cannot contain more than %d key/value pairs", maxMetaPairs)
	}
	for _, key := range slices.Sorted(maps.Keys(meta)) {
		var why string
		switch {
		case key == "":
			why = "Key cannot be blank"
		case !metaKeyPattern.MatchString(key):
			why = "Key contains invalid characters"
		case len(key) > maxMetaKeyBytes:
			why = fmt.Sprintf("Key is too long (limit: %d characters)", maxMetaKeyBytes)
		case strings.HasPrefix(key, "consul-") && !isConsulsOwn:
			why = "Key prefix 'consul-' is reserved for internal use"
		case len(meta[key]) > maxMetaValueBytes:
			why = fmt.Sprintf("Value is too long (limit: %d characters)", maxMetaValueBytes)
		default:
			continue
		}
		return fmt.Errorf("Couldn't load metadata pair ('%s', '%s'): %s", key, meta[key], why)
	}
	return nil
}

// Validate checks the range of each weight.
func (w Weights) Validate() error {
	switch {
	case w.Passing < 1:
		return errors.New("Passing must be greater than 0")
	case w.Warning < 0:
		return errors.New("Warning must be greater or equal than 0")
	case max(w.Passing, w.Warning) > maxWeight:
		return fmt.Errorf("DNS Weight must be between 0 and %d", maxWeight)
	default:
		return nil
	}
}

// The Prepare methods are what a leader does before it proposes a row: they check it, and fill in its defaults.

// Prepare checks the node's name and ID.
func (n *Node) Prepare() error {
	if n.Node == "" {
		return errors.New("Must provide node")
	}
	if n.ID == "" {
		return nil
	}
	if err := ValidateUUID(n.ID); err != nil {
		return fmt.Errorf("Bad node ID: %w", err)
	}
	return nil
}

// ValidateUUID checks the form of a node's ID.
func ValidateUUID(id string) error {
	if len(id) != uuidLength {
		return errors.New("uuid string is wrong length")
	}
	if id[8] != '-' || id[13] != '-' || id[18] != '-' || id[23] != '-' {
		return errors.New("uuid is improperly formatted")
	}
	_, err := hex.DecodeString(id[:8] + id[9:13] + id[14:18] + id[19:23] + id[24:])
	return err
}

// Prepare gives a service with no ID its name for one.
func (s *Service) Prepare() error {
	s.ID = cmp.Or(s.ID, s.Service)
	switch {
	case s.ID != "" && s.Service == "":
		return errors.New("Must provide service name with ID")
	case IsAnyAddress(s.Address):
		return errors.New("Invalid service address")
	default:
		return nil
	}
}

// IsAnyAddress is true of an address that one can listen on, and cannot advertise.
func IsAnyAddress(address string) bool {
	return address == "0.0.0.0" || address == "::" || address == "[::]"
}

// Prepare gives a check with no ID its name for one.
func (c *Check) Prepare() { c.CheckID = cmp.Or(c.CheckID, c.Name) }

// kind is the type of a check that has been given none.
func (d CheckDefinition) kind() string {
	interval, _ := time.ParseDuration(d.Interval) // It is valid or empty.
	isScript := len(d.ScriptArgs) > 0
	switch {
	case d.GRPC != "" && interval > 0:
		return "grpc"
	case d.HTTP != "" && interval > 0:
		return "http"
	case d.TTL > 0:
		return "ttl"
	case d.TCP != "" && interval > 0:
		return "tcp"
	case d.AliasNode != "" || d.AliasService != "":
		return "alias"
	case isScript && d.DockerContainerID != "" && interval > 0:
		return "docker"
	case isScript:
		return "script"
	default:
		return ""
	}
}

// Prepare leaves the caller's service and checks as they are.
func (r *Registration) Prepare() error {
	if err := r.Node.Prepare(); err != nil {
		return err
	}
	if r.Node.Address == "" && !r.SkipNodeUpdate {
		return errors.New("Must provide address if SkipNodeUpdate is not set")
	}
	r.Checks = slices.Clone(r.Checks)
	for i := range r.Checks {
		r.Checks[i].Node = cmp.Or(r.Checks[i].Node, r.Node.Node)
		r.Checks[i].Type = cmp.Or(r.Checks[i].Type, r.Checks[i].Definition.kind())
		r.Checks[i].Prepare()
	}
	if r.Service == nil {
		return nil
	}
	r.Service = new(*r.Service)
	return r.Service.Prepare()
}

// Prepare checks a new session against the server's shortest TTL.
func (s *Session) Prepare(shortestTTL time.Duration) error {
	s.Behavior = cmp.Or(s.Behavior, BehaviorRelease)
	ttl, err := time.ParseDuration(cmp.Or(s.TTL, "0"))
	switch {
	case s.Node == "":
		return errors.New("Must provide Node")
	case s.Behavior != BehaviorRelease && s.Behavior != BehaviorDelete:
		return fmt.Errorf("Invalid Behavior setting '%s'", s.Behavior)
	case err != nil:
		return fmt.Errorf("Session TTL '%s' invalid: %w", s.TTL, DurationError(err))
	case ttl != 0 && (ttl < shortestTTL || ttl > longestTTL):
		return fmt.Errorf("Invalid Session TTL '%d', must be between [%v=%v]", ttl, shortestTTL, longestTTL)
	default:
		return nil
	}
}

// DurationError words an error of time.ParseDuration as the Go of Consul 1.7.3 did, which put no quotes in it.
func DurationError(err error) error { return errors.New(strings.ReplaceAll(err.Error(), `"`, "")) }
