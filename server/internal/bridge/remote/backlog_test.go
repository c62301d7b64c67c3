package remote

import (
	"context"
	"errors"
	"testing"

	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"
)

func TestAWatchEndsOnlyIfItsReaderFallsFarBehind(t *testing.T) {
	ctx, end := context.WithCancelCause(t.Context())
	defer end(nil)
	in, value := make(chan clientv3.WatchResponse), make([]byte, 1<<20)
	out := relay(ctx, in, end)
	send := func(revision int64) bool {
		select {
		case in <- clientv3.WatchResponse{Events: []*clientv3.Event{{Kv: &mvccpb.KeyValue{ModRevision: revision, Value: value}}}}:
			return true
		case <-ctx.Done():
			return false
		}
	}
	const lag = 10
	for revision := range int64(200) {
		if !send(revision) {
			t.Fatalf("it ended at %d, with a reader that keeps up", revision)
		}
		if revision >= lag {
			if got := (<-out).Events[0].Kv.ModRevision; got != revision-lag {
				t.Fatalf("got %d, want %d", got, revision-lag)
			}
		}
	}
	for unread := 0; send(0); unread++ {
		if unread > 100 {
			t.Fatal("100 MiB wait unread")
		}
	}
	if _, open := <-out; open || !errors.Is(context.Cause(ctx), errBacklog) {
		t.Errorf("open %t, because %v", open, context.Cause(ctx))
	}
}
