//go:build js && wasm

// Command wasm is the engine for a Web Worker. It defines one global function, raftarium, which
// takes a JSON request and returns a JSON response. Its second argument is called with the run's
// packed trace since the last request, if there is any.
package main

import (
	"log"
	"runtime/debug"

	"github.com/hack-pad/safejs"

	"raftarium/wasm/internal/protocol"
)

func main() {
	// The collector has no core of its own here, so it runs half as often, while memory is plentiful.
	debug.SetGCPercent(200)
	debug.SetMemoryLimit(1 << 30)
	var host protocol.Host
	handle, err := safejs.FuncOf(func(_ safejs.Value, args []safejs.Value) any {
		request := ""
		if len(args) > 0 && args[0].Type() == safejs.TypeString {
			request, _ = args[0].String() // an empty request gets a clear answer too
		}
		answer, trace := host.Handle([]byte(request))
		if len(trace) > 0 && len(args) > 1 {
			give(trace, args[1])
		}
		return string(answer)
	})
	must(err)
	must(safejs.Global().Set("raftarium", handle))
	select {}
}

func give(content []byte, receiver safejs.Value) {
	array, err := safejs.Global().Get("Uint8Array")
	must(err)
	bytes, err := array.New(len(content))
	must(err)
	_, err = safejs.CopyBytesToJS(bytes, content)
	must(err)
	_, err = receiver.Invoke(bytes)
	must(err)
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
