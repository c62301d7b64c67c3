package consulctl

import (
	"strings"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
)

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
		err = in.Files.Write(name, backup.File())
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

func restoreSnapshot(in *invocation, args []string) error {
	content, err := in.readSnapshot(args)
	if err != nil {
		return err
	}
	err = in.ask("Error restoring snapshot", func(consul client.Consul) error {
		backup, err := consuldb.ParseBackup(content)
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
	backup, err := consuldb.ParseBackup(content)
	if err != nil {
		return say("Error verifying snapshot: %v", err)
	}
	in.Printf("ID           %d-%d\nSize         %d\nIndex        %[2]d\nTerm         %[1]d\nVersion      1\n\n", backup.Term, backup.Index, len(content))
	return nil
}
