//go:build js && wasm

// Command wasm is the engine for a Web Worker. It defines one global function, raftarium, which
// takes a JSON request and returns a JSON response.
package main

import (
	"log"

	"github.com/hack-pad/safejs"

	"raftarium/wasm/internal/protocol"
)

func main() {
	var host protocol.Host
	handle, err := safejs.FuncOf(func(_ safejs.Value, args []safejs.Value) any {
		request := ""
		if len(args) == 1 && args[0].Type() == safejs.TypeString {
			request, _ = args[0].String() // an empty request gets a clear answer too
		}
		return string(host.Handle([]byte(request)))
	})
	if err == nil {
		err = safejs.Global().Set("raftarium", handle)
	}
	if err != nil {
		log.Fatal(err)
	}
	select {}
}
