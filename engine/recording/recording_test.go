package recording

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

const busy = "sim load --rate 100 --duration 5s --wait\n"

func TestALongRecordingIsCompressedAndLosesNothing(t *testing.T) {
	plain, err := Record("a.sh", []byte(busy))
	if err != nil {
		t.Fatal(err)
	}
	long, err := recordWithin("a.sh", []byte(busy), 1<<20)
	if err != nil {
		t.Fatal(err)
	}
	if plain.Format != 1 || long.Format != 2 || len(long.Chunks) != len(plain.Chunks) || long.Digest != plain.Digest {
		t.Fatalf(
			"formats %d and %d, with %d and %d chunks",
			plain.Format,
			long.Format,
			len(plain.Chunks),
			len(long.Chunks),
		)
	}
	for i, chunk := range long.Chunks {
		opened, err := chunk.Open()
		if err != nil || !bytes.Equal(opened, plain.Chunks[i]) {
			t.Errorf("chunk %d differs: %v", i, err)
		}
	}
	var file struct{ Chunks [][]byte }
	if err := json.Unmarshal(long.JSON(), &file); err != nil {
		t.Errorf("a chunk is not in base64: %v", err)
	}
	if 5*len(long.JSON()) > len(plain.JSON()) {
		t.Errorf("%d bytes became %d", len(plain.JSON()), len(long.JSON()))
	}
}

func TestARecordingThatAPageCouldNotOpenIsRefused(t *testing.T) {
	_, err := recordWithin("a.sh", []byte(busy), 1<<10)
	if err == nil || !strings.Contains(err.Error(), "even when compressed") {
		t.Errorf("got %v", err)
	}
}
