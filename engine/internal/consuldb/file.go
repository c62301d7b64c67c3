package consuldb

import (
	"encoding/json"
	"errors"
	"strings"
)

// A snapshot file is this line and then JSON. Real Consul cannot read it.
const fileHeader = "Raftarium Consul snapshot\n"

// File is the backup as a snapshot file.
func (b Backup) File() string {
	content, _ := json.Marshal(b.withKeys(escapeKey)) // It holds only plain data.
	return fileHeader + string(content) + "\n"
}

// ParseBackup reads a snapshot file. It fails as Consul does, whose snapshots are gzip files.
func ParseBackup(file string) (backup Backup, err error) {
	const gzipHeaderBytes = 10
	text, isMarked := strings.CutPrefix(file, fileHeader)
	switch {
	case file == "":
		return backup, errors.New("failed to decompress snapshot: EOF")
	case len(file) < gzipHeaderBytes:
		return backup, errors.New("failed to decompress snapshot: unexpected EOF")
	case !isMarked:
		return backup, errors.New("failed to decompress snapshot: gzip: invalid header")
	case json.Unmarshal([]byte(text), &backup) != nil:
		return backup, errors.New("failed to read snapshot file: failed reading snapshot: unexpected EOF")
	default:
		return backup.withKeys(unescapeKey), nil
	}
}
