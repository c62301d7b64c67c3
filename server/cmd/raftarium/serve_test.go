package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"raftarium/server/internal/realtest"
	"raftarium/server/wire"
	"raftarium/static"
)

func TestServeRefusesAnUnsafeOrSenselessBridge(t *testing.T) {
	etcd := "--etcd " + realtest.FreeAddress(t)
	for args, want := range map[string]string{
		etcd + " --listen 0.0.0.0:0":       "must be a loopback address",
		etcd + " --listen [::]:0":          "must be a loopback address",
		etcd + " --listen example.test:0":  "must be a loopback address",
		etcd + " --check-every 1ms":        "--check-every must be 0, or 1s or more",
		etcd + " --replicate-source apps/": "does not name a datacenter",
		"--allow-writes":                   "--allow-writes needs a real cluster",
		"--etcd=":                          "--etcd needs a real cluster",
	} {
		if status, _, stderr := raftarium(t, append([]string{"serve"}, strings.Fields(args)...)...); status != statusUnusable || !strings.Contains(stderr, want) {
			t.Errorf("%s: status %d, %s", args, status, stderr)
		}
	}
}

func TestNothingIsHashedUnaskedByDefault(t *testing.T) {
	if every := serveCommand().Flag("check-every").DefValue; every != "0s" {
		t.Errorf("--check-every is %s", every)
	}
}

func TestOnlyABridgeHasTheRouteAndAToken(t *testing.T) {
	if _, built := static.Site(); !built {
		t.Skip("the page is not built")
	}
	for args, want := range map[string]int{"": http.StatusNotFound, "--etcd " + realtest.FreeAddress(t): http.StatusForbidden} {
		ctx, stop := context.WithCancel(t.Context())
		printed, stdout := io.Pipe()
		status := make(chan int)
		go func() { status <- execute(ctx, strings.Fields("serve --listen :0 "+args), stdout, io.Discard) }()
		line, _ := bufio.NewReader(printed).ReadString('\n')
		_ = printed.Close() // so that later lines do not block
		url := regexp.MustCompile(`(http://127\.0\.0\.1:\d+)/(#bridge=\w{26})?\n`).FindStringSubmatch(line)
		if url == nil || (url[2] == "") != (args == "") {
			t.Fatalf("%q printed %s", args, line)
		}
		response, err := http.Get(url[1] + wire.Path)
		if err != nil {
			t.Fatal(err)
		}
		_ = response.Body.Close()
		if response.StatusCode != want {
			t.Errorf("%q: the route gives %d", args, response.StatusCode)
		}
		stop()
		if <-status != 0 {
			t.Errorf("%q did not stop cleanly", args)
		}
	}
}
