package main

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc"
)

func TestUpHoldsBackAClientThatSendsOnAWatchAndNeverReads(t *testing.T) {
	// The windows on the way hold about 14,000 of these requests and their answers.
	const requests = 30_000
	run := startUp(t, "-c", "sim cluster etcd --members m1")
	window := grpc.WithStaticStreamWindowSize(64 << 10)
	etcd := dialUp(t, clientv3.Config{Endpoints: run.endpoints(), DialOptions: []grpc.DialOption{window}})
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	stream, err := pb.NewWatchClient(etcd.ActiveConnection()).Watch(ctx)
	if err != nil {
		t.Fatal(err)
	}
	// The member refuses this range, so each request gets one answer and leaves no watcher.
	create := &pb.WatchCreateRequest{Key: append([]byte("z"), make([]byte, 50)...), RangeEnd: []byte("a")}
	request := &pb.WatchRequest{RequestUnion: &pb.WatchRequest_CreateRequest{CreateRequest: create}}
	var sent atomic.Int64
	go func() {
		for sent.Load() < requests && stream.Send(request) == nil {
			sent.Add(1)
		}
	}()
	for before := int64(-1); sent.Load() > before; time.Sleep(time.Second) {
		before = sent.Load()
	}
	if sent.Load() == requests {
		t.Fatalf("all %d requests were taken, with no answer read", requests)
	}
	if _, err := etcd.Put(ctx, "k", "v"); err != nil {
		t.Fatal("the stream holds up its connection: ", err)
	}
	for i := range requests {
		if response, err := stream.Recv(); err != nil || !response.GetCreated() {
			t.Fatalf("once it reads, answer %d is %v, %v", i, response, err)
		}
	}
}
