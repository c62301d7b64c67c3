package httpapi

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
)

// These are the routes about the servers: their status, Raft, autopilot and snapshots.

func (e *exchange) leader() (any, error) {
	if _, err := e.readOptions(); err != nil {
		return nil, err
	}
	return call[string](e, client.LeaderRequest{Query: e.destination()})
}

func (e *exchange) peers() (any, error) {
	if _, err := e.readOptions(); err != nil {
		return nil, err
	}
	addresses, err := call[[]string](e, client.PeerAddressesRequest{Query: e.destination()})
	return orEmpty(addresses), err
}

// promptQuery is for a read that may be stale, and that never blocks.
func (e *exchange) promptQuery() (client.Query, error) {
	options, err := e.readOptions()
	return client.Query{Datacenter: options.Datacenter, Stale: options.Stale}, err
}

type raftServer struct {
	ID, Node, Address string
	Leader            bool
	ProtocolVersion   string
	Voter             bool
}

// raftConfiguration has an Index that the Raft library of Consul 1.7.3 always leaves at 0.
type raftConfiguration struct {
	Servers []raftServer
	Index   uint64
}

func (e *exchange) raftConfiguration() (any, error) {
	query, err := e.promptQuery()
	if err != nil {
		return nil, err
	}
	peers, err := call[[]client.Peer](e, client.PeersRequest{Query: query})
	var configuration raftConfiguration
	for _, p := range peers {
		server := raftServer{p.ID, p.Node, p.Address, p.Leader, p.Protocol, p.Voter}
		configuration.Servers = append(configuration.Servers, server)
	}
	return configuration, err
}

func (e *exchange) removePeer() (any, error) {
	switch hasID, hasAddress := e.Query.Has("id"), e.Query.Has("address"); {
	case !hasID && !hasAddress:
		const why = "Must specify either ?id with the server's ID or ?address with IP:port of peer to remove"
		return nil, badRequest("Bad request: " + why)
	case hasID && hasAddress:
		return nil, badRequest("Bad request: Must specify only one of ?id or ?address")
	}
	id, address := e.Query.Get("id"), e.Query.Get("address")
	return e.perform(client.RemovePeerRequest{Query: e.destination(), ID: id, Address: address})
}

// autopilotBody is consuldb.AutopilotConfig with its durations as text.
type autopilotBody struct {
	CleanupDeadServers       bool
	LastContactThreshold     duration
	MaxTrailingLogs          uint64
	MinQuorum                uint
	ServerStabilizationTime  duration
	RedundancyZoneTag        string
	DisableUpgradeMigration  bool
	UpgradeVersionTag        string
	CreateIndex, ModifyIndex uint64
}

func (e *exchange) autopilotConfig() (any, error) {
	query, err := e.promptQuery()
	if err != nil {
		return nil, err
	}
	c, err := call[consuldb.AutopilotConfig](e, client.AutopilotConfigRequest{Query: query})
	return autopilotBody{
		c.CleanupDeadServers, duration(c.LastContactThreshold), c.MaxTrailingLogs, c.MinQuorum,
		duration(c.ServerStabilizationTime), c.RedundancyZoneTag, c.DisableUpgradeMigration, c.UpgradeVersionTag,
		c.CreateIndex, c.ModifyIndex,
	}, err
}

// setAutopilot replaces the whole configuration, so a field that the body lacks becomes zero.
func (e *exchange) setAutopilot() (any, error) {
	var body autopilotBody
	if err := e.decode(&body); err != nil {
		return nil, decodeFailure("Bad request: Error parsing autopilot config", err)
	}
	change := consuldb.AutopilotChange{Config: consuldb.AutopilotConfig{
		CleanupDeadServers: body.CleanupDeadServers, LastContactThreshold: time.Duration(body.LastContactThreshold),
		MaxTrailingLogs: body.MaxTrailingLogs, MinQuorum: body.MinQuorum,
		ServerStabilizationTime: time.Duration(body.ServerStabilizationTime), RedundancyZoneTag: body.RedundancyZoneTag,
		DisableUpgradeMigration: body.DisableUpgradeMigration, UpgradeVersionTag: body.UpgradeVersionTag,
	}}
	index, err := e.number("cas")
	if err != nil {
		return nil, badRequest("Bad request: Error parsing cas value: %v", err)
	}
	if index != nil {
		change.CAS, change.Config.ModifyIndex = true, *index
	}
	return call[bool](e, client.SetAutopilotRequest{Query: e.destination(), Change: change})
}

type serverHealth struct {
	ID, Name, Address, SerfStatus, Version string
	Leader                                 bool
	LastContact                            duration
	LastTerm, LastIndex                    uint64
	Healthy, Voter                         bool
	StableSince                            time.Time
}

type clusterHealth struct {
	Healthy          bool
	FailureTolerance int
	Servers          []serverHealth
}

func (e *exchange) clusterHealth() (any, error) {
	query, err := e.promptQuery()
	if err != nil {
		return nil, err
	}
	health, err := call[client.ClusterHealth](e, client.ClusterHealthRequest{Query: query})
	shown := clusterHealth{Healthy: health.Healthy, FailureTolerance: health.FailureTolerance}
	for _, s := range health.Servers {
		shown.Servers = append(shown.Servers, serverHealth{
			s.ID, s.Name, s.Address, s.SerfStatus, s.Version, s.Leader, duration(s.LastContact), s.LastTerm, s.LastIndex,
			s.Healthy, s.Voter, s.StableSince.Round(time.Second).UTC(),
		})
	}
	if health.Healthy {
		return shown, err
	}
	// Consul sends this status before it has set the type of the content.
	e.status = client.StatusTooManyRequests
	return verbatim(e.encode(shown)), err
}

func (e *exchange) saveSnapshot() (any, error) {
	query := e.destination()
	query.Stale = e.Query.Has("stale")
	backup, err := call[consuldb.Backup](e, client.SaveRequest{Query: query})
	if err != nil {
		return nil, snapshotError(err)
	}
	meta := client.Meta{Index: backup.Index, KnownLeader: true}
	if query.Stale {
		leader, _ := call[string](e, client.LeaderRequest{Query: query}) // After an error, none is known.
		meta.KnownLeader = leader != ""
	}
	e.setMeta(meta)
	return verbatim(backup.File()), nil
}

func (e *exchange) restoreSnapshot() (any, error) {
	backup, err := consuldb.ParseBackup(e.Body)
	if err != nil {
		// Only the leader reads the file, so a request that cannot reach it, or is denied, fails for that instead.
		_, refused := e.perform(client.PeersRequest{Query: e.destination()})
		return nil, snapshotError(cmp.Or(refused, err))
	}
	_, err = e.perform(client.RestoreRequest{Query: e.destination(), Backup: backup})
	return nil, snapshotError(err)
}

// snapshotError drops what each hop adds to an error, because snapshots have a protocol of their own.
func snapshotError(err error) error {
	if failed, hasStatus := errors.AsType[client.StatusError](err); hasStatus {
		failed.Body = strings.ReplaceAll(failed.Body, "rpc error making call: ", "")
		return failed
	}
	return err
}
