package record

import (
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"raftarium/engine/trace"
)

func TestSpelledOutEventsAreWhatEncodingJSONWrites(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, pointer := range []trace.Event{
			new(rapid.Make[trace.Message]().Draw(t, "message")), new(rapid.Make[trace.Log]().Draw(t, "log")),
			new(rapid.Make[trace.Timer]().Draw(t, "timer")), new(rapid.Make[trace.Progress]().Draw(t, "progress")),
			new(rapid.Make[trace.Applied]().Draw(t, "applied")),
		} {
			value := reflect.ValueOf(pointer).Elem().Interface().(trace.Event)
			if got, want := string(text{}.event(pointer)), string(text{}.event(value)); got != want {
				t.Fatalf("\n got %s\nwant %s", got, want)
			}
		}
	})
}
