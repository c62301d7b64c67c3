// Upbench runs `raftarium up` and three real etcd members in turns, under one client. It prints a line of JSON for
// each round. `make bench ONLY=up` runs it.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"strings"
	"sync"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
)

const (
	clients    = 100
	keys       = 1000
	valueBytes = 256
	// A side that takes longer than this has hung.
	patience = 5 * time.Minute
	// A member that does not listen yet is dialled again this soon. gRPC would wait a second.
	redialInterval = 5 * time.Millisecond
)

// figures are one side's, in one round.
type figures struct {
	FirstWriteSeconds float64 `json:"firstWriteSeconds"`
	PutsPerSecond     float64 `json:"putsPerSecond"`
	// These are resident bytes, after the first write and after all.
	IdleBytes   int `json:"idleBytes"`
	LoadedBytes int `json:"loadedBytes"`
	// CPUSeconds is what the servers took in all. It varies less than the rest on a busy machine.
	CPUSeconds float64 `json:"cpuSeconds"`
}

func main() {
	raftarium := flag.String("raftarium", "bin/raftarium", "the `program` to measure")
	etcd := flag.String("etcd", ".tools/etcd", "the real `program`")
	rounds := flag.Int("rounds", 3, "how often each side is measured")
	puts := flag.Int("puts", 50_000, "how many puts each side takes in a round")
	flag.Parse()
	for range *rounds {
		simulated, err := measure(func(c *cluster) error { return c.startUp(*raftarium) }, *puts)
		if err != nil {
			log.Fatal("raftarium up: ", err)
		}
		actual, err := measure(func(c *cluster) error { return c.startEtcd(*etcd) }, *puts)
		if err != nil {
			log.Fatal("etcd: ", err)
		}
		if err := json.NewEncoder(os.Stdout).Encode(map[string]figures{"up": simulated, "etcd": actual}); err != nil {
			log.Fatal(err)
		}
	}
}

func measure(start func(*cluster) error, puts int) (result figures, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	c := &cluster{ctx: ctx}
	defer func() { result.CPUSeconds = c.stop().Seconds() }()
	began := time.Now()
	if err := start(c); err != nil {
		return result, err
	}
	first, err := dial(c.endpoints...)
	if err != nil {
		return result, err
	}
	defer func() { _ = first.Close() }() // It has nothing under way.
	if _, err := first.Put(ctx, "first", "write"); err != nil {
		return result, err
	}
	result.FirstWriteSeconds = time.Since(began).Seconds()
	if result.IdleBytes, err = c.residentBytes(); err != nil {
		return result, err
	}
	if result.PutsPerSecond, err = load(ctx, c.endpoints, puts); err != nil {
		return result, err
	}
	result.LoadedBytes, err = c.residentBytes()
	return result, err
}

func dial(endpoints ...string) (*clientv3.Client, error) {
	redial := grpc.ConnectParams{
		Backoff:           backoff.Config{BaseDelay: redialInterval, Multiplier: 1, MaxDelay: redialInterval},
		MinConnectTimeout: patience,
	}
	options := []grpc.DialOption{grpc.WithConnectParams(redial)}
	return clientv3.New(clientv3.Config{Endpoints: endpoints, Logger: zap.NewNop(), DialOptions: options})
}

// load returns the puts a second. Each client waits for one answer before its next put, and the clients of one
// member share a connection, as the goroutines of one program do.
func load(ctx context.Context, endpoints []string, puts int) (float64, error) {
	var connections []*clientv3.Client
	for _, endpoint := range endpoints {
		connection, err := dial(endpoint)
		if err != nil {
			return 0, err
		}
		defer func() { _ = connection.Close() }() // It has nothing under way.
		if _, err := connection.Get(ctx, "first"); err != nil {
			return 0, err
		}
		connections = append(connections, connection)
	}
	var running sync.WaitGroup
	failures, value, began := make([]error, clients), strings.Repeat("v", valueBytes), time.Now()
	for client := range clients {
		running.Go(func() {
			for put := client; put < puts && failures[client] == nil; put += clients {
				_, failures[client] = connections[client%len(connections)].Put(ctx, fmt.Sprint("key/", put%keys), value)
			}
		})
	}
	running.Wait()
	return float64(puts) / time.Since(began).Seconds(), errors.Join(failures...)
}
