package consulctl

import (
	"encoding/json"
	"strings"

	"raftarium/engine/internal/client"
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
		if err = in.Files.Write(name, snapshotHeader+string(content)+"\n"); err == nil {
			in.Printf("Saved and verified snapshot to index %d\n", backup.Index)
		}
		return err
	})
}

func (in *invocation) readSnapshot(args []string, failure string) (backup client.Backup, size int, err error) {
	name, err := oneFile(args)
	if err != nil {
		return backup, 0, err
	}
	content, err := in.Files.Read(name)
	if err != nil {
		return backup, 0, say("Error opening snapshot file: open %s: %s", name, strings.ToLower(err.Error()))
	}
	if text, ok := strings.CutPrefix(content, snapshotHeader); !ok || json.Unmarshal([]byte(text), &backup) != nil {
		return backup, 0, say("%s: %s was not written by `consul snapshot save`", failure, name)
	}
	return backup, len(content), nil
}

func restoreSnapshot(in *invocation, args []string) error {
	const failure = "Error restoring snapshot"
	backup, _, err := in.readSnapshot(args, failure)
	if err == nil {
		err = in.ask(failure, func(consul client.Consul) error { return consul.Restore(in.query.Datacenter, backup) })
	}
	if err == nil {
		in.Printf("Restored snapshot\n")
	}
	return err
}

func inspectSnapshot(in *invocation, args []string) error {
	backup, size, err := in.readSnapshot(args, "Error verifying snapshot")
	if err == nil {
		in.Printf("ID           %d-%d\nSize         %d\nIndex        %[2]d\nTerm         %[1]d\nVersion      1\n\n", backup.Term, backup.Index, size)
	}
	return err
}
