package refusal

import (
	"flag"
	"io"
	"strings"
	"testing"
)

func TestAnUnknownFlagIsToldFromOtherMistakes(t *testing.T) {
	for line, want := range map[string]bool{
		"-nope":               true,
		"--nope=1 key":        true,
		"-stale -nope":        true,
		"-count 1 -nope more": true,
		"-count -nope":        false,
		"-count=x -nope":      false,
		"-stale=maybe":        false,
		"-count":              false,
		"---count":            false,
	} {
		flags := flag.NewFlagSet("", flag.ContinueOnError)
		flags.SetOutput(io.Discard)
		flags.Bool("stale", false, "")
		flags.Int("count", 0, "")
		args := strings.Fields(line)
		err := flags.Parse(args)
		if got := UnknownFlag(flags, args); err == nil || got != want {
			t.Errorf("%s: got %t, after %v", line, got, err)
		}
	}
}
