//go:build js && wasm

// Command logs reads the logs of real members for a Web Worker, without the engine. It defines one global object,
// raftariumLogs. Call begin(values), then open(name) and write(bytes) for each input, and then finish(), which returns
// the JSON of an inspection.Document.
package main

import (
	"encoding/json"
	"io"
	"log"
	"runtime/debug"

	"github.com/hack-pad/safejs"

	"raftarium/engine/evidence"
	"raftarium/server/wire/inspection"
)

func main() {
	// The collector has no core of its own here, and the reader keeps little.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(512 << 20)
	var r reading
	methods := map[string]any{
		"begin": method(r.begin), "open": method(r.open), "write": method(r.write), "finish": method(r.finish),
	}
	must(safejs.Global().Set("raftariumLogs", methods))
	select {}
}

// method wraps a function of at most one argument.
func method(run func(safejs.Value) any) any {
	wrapped, err := safejs.FuncOf(func(_ safejs.Value, args []safejs.Value) any {
		return run(append(args, safejs.Undefined())[0])
	})
	must(err)
	return safejs.Unsafe(wrapped.Value())
}

type reading struct {
	reader *evidence.Reader
	input  io.WriteCloser
	// piece is used again for each write.
	piece []byte
}

func (r *reading) begin(values safejs.Value) any {
	withValues, err := values.Bool()
	must(err)
	r.reader = evidence.NewReader(evidence.Options{Values: withValues})
	return nil
}

func (r *reading) open(name safejs.Value) any {
	text, err := name.String()
	must(err)
	r.closeInput()
	r.input = r.reader.Open(text)
	return nil
}

func (r *reading) write(bytes safejs.Value) any {
	length, err := bytes.Length()
	must(err)
	if length > len(r.piece) {
		r.piece = make([]byte, length)
	}
	_, err = safejs.CopyBytesToGo(r.piece, bytes)
	must(err)
	_, err = r.input.Write(r.piece[:length])
	must(err)
	return nil
}

func (r *reading) finish(safejs.Value) any {
	r.closeInput()
	document, err := json.Marshal(inspection.OfLogs(r.reader.Report()))
	must(err)
	return string(document)
}

func (r *reading) closeInput() {
	if r.input != nil {
		must(r.input.Close())
		r.input = nil
	}
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
