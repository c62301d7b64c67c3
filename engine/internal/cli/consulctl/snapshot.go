package consulctl

import (
	"encoding/json"
	"errors"
	"strings"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
)

// A snapshot file is this line and then JSON. It lives only inside one run.
const snapshotHeader = "Raftarium Consul snapshot\n"

func oneFile(args []string) (string, error) {
	if len(args) == 0 {
		return "", say("Missing FILE argument")
	}
	return args[0], atMost(1, args)
}

func saveSnapshot(in *invocation, args []string) error {
	name, err := oneFile(args)
	if err != nil {
		return err
	}
	return in.ask("Error saving snapshot", func(consul client.Consul) error {
		backup, err := consul.Save(in.query)
		if err != nil {
			return err
		}
		content, _ := json.Marshal(backup) // it holds only plain data
		err = in.Files.Write(name, snapshotHeader+string(content)+"\n")
		if err == nil {
			in.Printf("Saved and verified snapshot to index %d\n", backup.Index)
		}
		return err
	})
}

func (in *invocation) readSnapshot(args []string) (string, error) {
	name, err := oneFile(args)
	if err != nil {
		return "", err
	}
	content, err := in.Files.Read(name)
	if err != nil {
		return "", say("Error opening snapshot file: open %s: %s", name, strings.ToLower(err.Error()))
	}
	return content, nil
}

// decodeSnapshot fails as Consul does, whose snapshots are gzip files.
func decodeSnapshot(content string) (backup consuldb.Backup, err error) {
	const gzipHeaderBytes = 10
	text, marked := strings.CutPrefix(content, snapshotHeader)
	switch {
	case content == "":
		return backup, errors.New("failed to decompress snapshot: EOF")
	case len(content) < gzipHeaderBytes:
		return backup, errors.New("failed to decompress snapshot: unexpected EOF")
	case !marked:
		return backup, errors.New("failed to decompress snapshot: gzip: invalid header")
	case json.Unmarshal([]byte(text), &backup) != nil:
		return backup, errors.New("failed to read snapshot file: failed reading snapshot: unexpected EOF")
	default:
		return backup, nil
	}
}

func restoreSnapshot(in *invocation, args []string) error {
	content, err := in.readSnapshot(args)
	if err != nil {
		return err
	}
	err = in.ask("Error restoring snapshot", func(consul client.Consul) error {
		backup, err := decodeSnapshot(content)
		if err != nil {
			// The real program sends the file as it is, and the server refuses it.
			return client.StatusError{Code: client.StatusServerError, Body: err.Error()}
		}
		return consul.Restore(in.query.Datacenter, backup)
	})
	if err == nil {
		in.Printf("Restored snapshot\n")
	}
	return err
}

func inspectSnapshot(in *invocation, args []string) error {
	content, err := in.readSnapshot(args)
	if err != nil {
		return err
	}
	backup, err := decodeSnapshot(content)
	if err != nil {
		return say("Error verifying snapshot: %v", err)
	}
	in.Printf("ID           %d-%d\nSize         %d\nIndex        %[2]d\nTerm         %[1]d\nVersion      1\n\n", backup.Term, backup.Index, len(content))
	return nil
}
