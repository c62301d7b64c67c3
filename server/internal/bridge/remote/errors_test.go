package remote

import (
	"context"
	"errors"
	"testing"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"raftarium/engine/outside"
)

func TestARealErrorKeepsItsCodeAndItsText(t *testing.T) {
	for err, want := range map[error]codes.Code{
		rpctypes.ErrNoLeader:                        codes.Unavailable,
		status.Error(codes.Unauthenticated, "who?"): codes.Unauthenticated,
		context.DeadlineExceeded:                    codes.DeadlineExceeded,
		errors.New("something else"):                codes.Unknown,
	} {
		if got := rpcErrorOf(err); got.Code.String() != want.String() || got.Error() != err.Error() {
			t.Errorf("%v became %#v", err, got)
		}
	}
	if got := rpcErrorOf(rpctypes.ErrCompacted); !errors.Is(got, outside.ErrCompacted) {
		t.Errorf("%#v is not the simulation's error of that name", got)
	}
}
