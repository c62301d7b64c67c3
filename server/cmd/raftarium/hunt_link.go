package main

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/json"
	"regexp"

	"raftarium/engine/hunt"
)

// The page makes these commands step 0 when they open a file with no headings, and each other
// command a step of its own.
var setUpCommand = regexp.MustCompile(`^sim (cluster|seed|bug) `)

// stepInput is one of a run's inputs, as ui/src/session/saved.ts reads it.
type stepInput struct {
	At       int64    `json:"t"`
	Op       string   `json:"op"`
	Step     int      `json:"step"`
	Commands []string `json:"commands"`
}

// linkTo is the fragment of a URL that opens a find, with the cursor at the finding.
func linkTo(find *hunt.Find, path string) string {
	inputs, current := []stepInput{{Op: "step"}}, 0
	for _, command := range find.Commands {
		if len(inputs) > 1 || !setUpCommand.MatchString(command.Command) {
			inputs = append(inputs, stepInput{At: command.Start.Microseconds(), Op: "step", Step: len(inputs)})
		}
		last := &inputs[len(inputs)-1]
		last.Commands = append(last.Commands, command.Command)
		if command.Start < find.At {
			current = last.Step
		}
	}
	type object = map[string]any
	var packed bytes.Buffer
	zip := zlib.NewWriter(&packed)
	// Plain data, written to memory, cannot fail.
	_ = json.NewEncoder(zip).Encode(object{
		"format": 1, "story": object{"path": path, "source": find.Transcript()}, "step": current, "branch": 0, "digest": find.Digest,
		"branches": []object{{"inputs": inputs, "end": find.End.Microseconds(), "cursor": find.At.Microseconds()}},
	})
	_ = zip.Close()
	return "run=1." + base64.RawURLEncoding.EncodeToString(packed.Bytes())
}
