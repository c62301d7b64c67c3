package inspect_test

import (
	"encoding/base64"
	"encoding/hex"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/server/v3/storage/wal"
	"go.etcd.io/raft/v3/raftpb"
	"google.golang.org/protobuf/encoding/protowire"

	"raftarium/server/internal/inspect"
	"raftarium/server/internal/inspect/inspecttest"
)

func holds(output, secret string) bool {
	return strings.Contains(output, secret) || strings.Contains(output, hex.EncodeToString([]byte(secret))) ||
		strings.Contains(output, base64.RawStdEncoding.EncodeToString([]byte(secret)))
}

func field(number protowire.Number, content []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), content)
}

func v2Put(path, value string) []byte {
	return append(append(field(2, []byte("PUT")), field(3, []byte(path))...), field(4, []byte(value))...)
}

func TestValuesNeedTheFlagAndPasswordsAreNeverShown(t *testing.T) {
	inner := &pb.TxnRequest{Failure: []*pb.RequestOp{
		{Request: &pb.RequestOp_RequestPut{RequestPut: inspecttest.Put("b", "value-nested").Put}},
	}}
	h := history{
		inspecttest.Put("a", "value-old"), inspecttest.Put("a", "value-new"),
		{Txn: &pb.TxnRequest{
			Compare: []*pb.Compare{{Key: []byte("a"), Target: pb.Compare_VALUE, TargetUnion: &pb.Compare_Value{Value: []byte("value-compared")}}},
			Success: []*pb.RequestOp{{Request: &pb.RequestOp_RequestTxn{RequestTxn: inner}}},
		}},
		{AuthUserAdd: &pb.AuthUserAddRequest{Name: "alice", Password: "password-added", HashedPassword: "password-hashed"}},
		{AuthUserChangePassword: &pb.AuthUserChangePasswordRequest{Name: "alice", Password: "password-changed"}},
		{Authenticate: &pb.InternalAuthenticateRequest{Name: "alice", Password: "password-given", SimpleToken: "password-token"}},
	}
	root := t.TempDir()
	h.write(t, root, 1, 1)
	h.write(t, root, 2)
	entries := h.entries()
	for _, data := range [][]byte{
		v2Put("/1/bare", "value-bare"), field(2, v2Put("/1/wrapped", "value-wrapped")), v2Put("/2/users/bob", "password-v2"),
		[]byte("\xffpassword-unknown"),
	} {
		entries = append(entries, &raftpb.Entry{Index: new(uint64(len(entries) + 1)), Term: new(uint64(2)), Data: data})
	}
	must(t, inspecttest.WriteWAL(filepath.Join(root, "v2"), clusterID, 3, func(w *wal.WAL) error {
		return w.Save(inspecttest.State(2, 1, 4), entries)
	}))
	for _, withValues := range []bool{false, true} {
		document, err := inspect.Read(t.Context(), []string{root}, inspect.Options{Values: withValues})
		must(t, err)
		output := everyOutput(t, document)
		for _, value := range []string{"old", "new", "compared", "nested", "bare", "wrapped"} {
			if holds(output, "value-"+value) != withValues {
				t.Errorf("with values %v, value-%s is wrongly shown or hidden", withValues, value)
			}
		}
		if holds(output, "password-") || !strings.Contains(output, "user change password alice") {
			t.Errorf("with values %v: %s", withValues, output)
		}
	}
}

func TestAChecksumIsOfNoUseOutsideItsKeyAndItsRun(t *testing.T) {
	root, h := t.TempDir(), history{inspecttest.Put("a", "1234"), inspecttest.Put("b", "1234")}
	h.write(t, root, 1, 0, 1)
	h.write(t, root, 2)
	h.write(t, root, 3)
	seen := map[string]bool{}
	for range 2 {
		for _, difference := range read(t, root).Data.Clusters[0].Differences {
			second, third := difference.Holdings[1], difference.Holdings[2]
			if second.Checksum != third.Checksum || second.Bytes != 4 {
				t.Errorf("equal values are %+v and %+v", second, third)
			}
			seen[second.Checksum] = true
		}
	}
	expect(t, "distinct checksums", len(seen), "4")
}

func TestNoKeyValueOrFileNameControlsTheTerminal(t *testing.T) {
	const hostile = "\x1b]0;title\a\r\n\u009b2J\u202e"
	root, h := t.TempDir(), history{inspecttest.Put("key"+hostile+"\xff", "value"+hostile)}
	h.write(t, root, 1, 0)
	h.write(t, root, 2)
	must(t, h.store().Save(filepath.Join(root, "copy"+hostile)))
	writeFile(t, filepath.Join(root, "zip"+hostile), []byte("PK\x03\x04"))
	writeFile(t, filepath.Join(root, "notes"+hostile), []byte("Some notes.\n"))
	writeFile(t, filepath.Join(root, "log"+hostile), readFile(t, filepath.Join(incidents, "etcd-18667", "m1.log")))
	document, err := inspect.Read(t.Context(), []string{root}, inspect.Options{Values: true})
	must(t, err)
	printed := inspect.Text(document) + strings.Join(inspect.Problems(document), "\n")
	if strings.ContainsFunc(printed, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
		t.Errorf("%q", printed)
	}
	expectSaid(t, document, `"key\x1b]0;title\a\r\n\u009b2J\u202e\xff"`)
}
