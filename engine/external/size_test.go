package external

import (
	"testing"
	"time"
)

func TestSizeIsThatOfTheLine(t *testing.T) {
	for _, text := range []string{"", `{"key":"a\b"}`, "~ \x7f", "a\n\xffé😀"} {
		request := Request{Client: "connection 1", Header: Header{{Name: "Accept", Value: text}}, Body: text}
		for _, v := range []verb{verbRequest, verbExec, verbRead, verbCancel} {
			in := input{at: 1500 * time.Millisecond, call: 12, verb: v, request: request, text: text}
			if in.size() != len(in.String()) {
				t.Errorf("%s is counted as %d bytes", in, in.size())
			}
		}
	}
}
