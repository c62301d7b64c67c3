package rpcerr

import (
	"errors"
	"fmt"
	"testing"
)

func TestOnlyAnErrorWithoutANameIsPrintedWithItsCode(t *testing.T) {
	for err, want := range map[error]string{
		ErrNoLeader:                             "etcdserver: no leader",
		ErrConnectionLost:                       "rpc error: code = Unavailable desc = error reading from server: EOF",
		Errorf(Unauthenticated, "who is %d", 7): "rpc error: code = Unauthenticated desc = who is 7",
		Errorf(99, "new"):                       "rpc error: code = Code(99) desc = new",
	} {
		if err.Error() != want {
			t.Errorf("got %q, want %q", err, want)
		}
	}
}

func TestTheCodeSurvivesWrappingAndIsNeverReadFromText(t *testing.T) {
	for err, want := range map[error]Code{
		nil:                                   OK,
		fmt.Errorf("get: %w", ErrCompacted):   OutOfRange,
		errors.New(ErrConnectionLost.Error()): Unknown,
	} {
		if got := Of(err).Code; got != want {
			t.Errorf("%v has the code %v, want %v", err, got, want)
		}
	}
}
