package consul

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"raftarium/engine/internal/files"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/refusal"
)

// The files of a data folder. Package local has those of the services and checks.
const (
	nodeIDFile      = "node-id"
	logFile         = "raft/raft.db"
	snapshotsFolder = "raft/snapshots"
	peersFile       = "raft/peers.json"
	peersInfoFile   = "raft/peers.info"
)

// This is what `cat` shows of two of them.
const (
	logText       = "This file stands for a server's Raft log and snapshots. It can be moved, copied and removed.\n"
	peersInfoText = `To recover from the loss of a quorum, stop every server that is left. Give each the same
peers.json in this folder, and start them. A server reads the file once, and deletes it.

[
  {"id": "THE CONTENT OF ITS node-id FILE", "address": "10.1.0.1:8300", "non_voter": false}
]

A server that does not find this file deletes peers.json unread.
`
)

// A new database of Consul's is this large. How it grows is not modelled.
const logFileBytes = 32 << 10

// storedLog is what raft.db stands for. A server that runs writes to the disk behind it. A copy is frozen.
type storedLog struct {
	datacenter *datacenter
	// Exactly one of these is set.
	live   *member.Durable
	frozen *member.DurableCopy
}

func (f *storedLog) Copy() files.Attachment {
	copied := &storedLog{datacenter: f.datacenter, frozen: f.frozen}
	if f.live != nil {
		copied.frozen = f.live.Copy()
	}
	return copied
}

func (f *storedLog) Size() int64 { return logFileBytes }

// Removed shows a server that is down as wiped. One that runs has the file open, and goes on.
func (f *storedLog) Removed() {
	if s := f.user(); s != nil && s.live() == nil {
		s.member.WipeRaft()
	}
}

// user is the seat that last ran on this very file, if it has run on no other since.
func (f *storedLog) user() *seat {
	return find(f.datacenter.seats, func(s *seat) bool { return s.member != nil && s.member.Durable() == f.live })
}

func (a *agent) pathOf(file string) string { return path.Join(a.config.DataDir, file) }

// keepsData is false in dev mode, which has at most a node ID and services in a folder.
func (a *agent) keepsData() bool { return !a.config.Dev }

// storedLog returns nil unless the agent is a server, and its folder has a log.
func (a *agent) storedLog() *storedLog {
	if !a.config.Server || !a.keepsData() {
		return nil
	}
	info, _ := a.disk.Stat(a.pathOf(logFile)) // A file that is missing has no attachment.
	stored, _ := info.Attachment.(*storedLog)
	return stored
}

// lockHolder is the process that has the log open, if there is one.
func (a *agent) lockHolder() *machine.Process {
	if stored := a.storedLog(); stored != nil {
		if s := stored.user(); s != nil && s.live() != nil {
			return s.agent.process
		}
	}
	return nil
}

var uuidPattern = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// readNodeID takes the ID from the configuration or the data folder, or else makes one and keeps it.
func (a *agent) readNodeID() error {
	const length = 36
	c, file := a.config, a.pathOf(nodeIDFile)
	kept, missing := a.disk.Read(file)
	if c.NodeID == "" && (c.DataDir == "" || missing != nil) {
		a.nodeID = a.fleet.newNodeID(c.NodeName)
		if c.DataDir == "" {
			return nil
		}
		return a.write(file, a.nodeID)
	}
	a.nodeID = strings.ToLower(cmp.Or(c.NodeID, strings.TrimSpace(kept)))
	switch {
	case len(a.nodeID) != length:
		return errors.New("uuid string is wrong length")
	case !uuidPattern.MatchString(a.nodeID):
		return errors.New("uuid is improperly formatted")
	default:
		return nil
	}
}

func (a *agent) write(file, text string) error {
	if err := a.disk.WriteAll(file, text); err != nil {
		return files.GoError("open", file, err)
	}
	return nil
}

func (a *agent) writePID() error {
	if a.config.PIDFile == "" {
		return nil
	}
	if err := a.process.Files.Write(a.config.PIDFile, fmt.Sprint(a.process.PID)); err != nil {
		return fmt.Errorf("Could not open pid file: %w", files.GoError("open", a.config.PIDFile, err))
	}
	return nil
}

// openRaft gives a server's member the disk that its folder stands for, and its ID.
func (a *agent) openRaft() error {
	m := a.seat.member
	if m == nil {
		return nil
	}
	stored, disk := a.storedLog(), member.NewDurable()
	text, _ := a.disk.Read(a.pathOf(logFile)) // A file that is missing is made.
	switch {
	case stored == nil && text != "" && a.keepsData():
		return errors.New("invalid database")
	case stored == nil:
	case stored.datacenter != a.datacenter || stored.user() != nil && stored.user() != a.seat:
		return refusal.Errorf("%s is another server's log; start it with `systemctl` or `consul agent`", a.pathOf(logFile))
	case stored.live != nil:
		disk = stored.live
	default:
		disk = stored.frozen.Open()
	}
	m.Mount(disk)
	if err := a.takeID(); err != nil || !a.keepsData() {
		return err
	}
	if stored == nil || stored.live != disk {
		if err := a.disk.Attach(a.pathOf(logFile), logText, &storedLog{datacenter: a.datacenter, live: disk}); err != nil {
			return files.GoError("open", a.pathOf(logFile), err)
		}
	}
	if err := a.disk.MakeDirectories(a.pathOf(snapshotsFolder)); err != nil {
		return files.GoError("mkdir", a.pathOf(snapshotsFolder), err)
	}
	return a.readPeersFile()
}

// takeID gives the member the Raft ID of its node ID. A server that keeps its node ID is the same voter to the
// others, even if it has forgotten its log and its vote.
func (a *agent) takeID() error {
	m, d, id := a.seat.member, a.datacenter, raftIDOf(a.nodeID)
	switch twin := d.group.ByID(id); {
	case twin == nil || twin == m || twin.ID != id:
	case twin.Node() == nil:
		twin.Renumber(0)
	case m.StoredTerm() > 0:
		const format = "%s is running with the same node ID, and Raftarium does not model two servers that are one voter"
		return refusal.Errorf(format, twin.Name)
	default:
		// Gossip keeps the two apart, so this one never takes part in Raft.
		id = raftIDOf(a.nodeID + " " + m.Name)
	}
	d.nodeIDs[id] = a.nodeID
	if m.ID != id {
		m.Renumber(id)
	}
	return nil
}

// erase removes the data folder that the agent last used.
func (s *seat) erase() {
	if a := s.agent; a != nil && a.config.DataDir != "" {
		_ = a.disk.Remove(a.config.DataDir, true) // It may be gone already.
	}
}

// fileOf is the path of a pool's snapshot or keyring.
func (p *pool) fileOf(extension string) string {
	if p.isWAN {
		return p.agent.pathOf("serf/remote." + extension)
	}
	return p.agent.pathOf("serf/local." + extension)
}

// readKeyring takes the key of the agent's first start. As in Consul, a later -encrypt does not change it.
func (p *pool) readKeyring() error {
	a, file := p.agent, p.fileOf("keyring")
	p.key = a.config.EncryptKey
	if p.isWAN && !a.hasWAN() {
		return nil
	}
	if text, missing := a.disk.Read(file); missing == nil && a.keepsData() {
		var keys []string
		if err := json.Unmarshal([]byte(text), &keys); err != nil {
			return err
		} else if len(keys) == 0 {
			return fmt.Errorf("no keys present in keyring file: %s", file)
		}
		if p.key != "" && !slices.Contains(keys, p.key) {
			a.print("WARN", "", " keyring doesn't include key provided with -encrypt, using keyring: keyring=%s", p.kind())
		}
		p.key = keys[0]
		return nil
	}
	raw, _ := base64.StdEncoding.DecodeString(p.key) // The configuration has checked that.
	switch {
	case p.key == "":
		return nil
	case !slices.Contains([]int{16, 24, 32}, len(raw)):
		return errors.New("Invalid key: key size must be 16, 24 or 32 bytes")
	case !a.keepsData():
		return nil
	default:
		return a.write(file, fmt.Sprintf("[%q]", p.key))
	}
}

// readSnapshot returns the members that the agent's last process knew to be alive, as NAME and ADDRESS. One that
// left has forgotten them, unless it is to rejoin.
func (p *pool) readSnapshot() (previous [][2]string) {
	a, file := p.agent, p.fileOf("snapshot")
	if !a.keepsData() {
		return nil
	}
	text, missing := a.disk.Read(file)
	if missing != nil {
		_ = a.disk.WriteAll(file, "") // Without the file, an agent only cannot rejoin.
	}
	for line := range strings.Lines(text) {
		entry, isAlive := strings.CutPrefix(strings.TrimSpace(line), "alive: ")
		if at := strings.LastIndexByte(entry, ' '); isAlive && at > 0 && len(previous) < maxJoinAddresses {
			previous = append(previous, [2]string{entry[:at], entry[at+1:]})
		} else if entry == "leave" && !a.config.Rejoin {
			previous = nil
		}
	}
	return previous
}

// saveSnapshot keeps the members that are alive, and those of the last process that it has not heard of since.
func (p *pool) saveSnapshot() {
	a, file := p.agent, p.fileOf("snapshot")
	if p.isSaved || !a.keepsData() || !a.disk.Exists(file) {
		return
	}
	p.isSaved = true
	var text strings.Builder
	for _, known := range p.members {
		if known.status == alive {
			fmt.Fprintf(&text, "alive: %s %s\n", known.of.name, known.of.address)
		}
	}
	for _, old := range p.previous {
		if p.byName[old[0]] == nil {
			fmt.Fprintf(&text, "alive: %s %s\n", old[0], old[1])
		}
	}
	if p.hasLeft {
		text.WriteString("leave\n")
	}
	_ = a.disk.Write(file, text.String()) // Like the real one, it goes on if its disk is full.
}
