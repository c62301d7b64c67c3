package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const members = 3

// cluster is the processes of one side. They listen only on loopback.
type cluster struct {
	ctx       context.Context
	processes []*exec.Cmd
	endpoints []string
	folder    string
}

func (c *cluster) start(process *exec.Cmd) error {
	// Variables would act as flags, or tune the collector.
	process.Env = []string{}
	err := process.Start()
	if err == nil {
		c.processes = append(c.processes, process)
	}
	return err
}

func (c *cluster) startUp(program string) error {
	process := exec.CommandContext(c.ctx, program, "up", "--free-ports")
	output, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := c.start(process); err != nil {
		return err
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if list, found := strings.CutPrefix(lines.Text(), "export ETCDCTL_ENDPOINTS="); found {
			c.endpoints = strings.Split(list, ",")
			return nil
		}
	}
	return errors.New("it printed no endpoints")
}

// startEtcd leaves every setting but the addresses at its default.
func (c *cluster) startEtcd(program string) (err error) {
	if c.folder, err = os.MkdirTemp("", "upbench"); err != nil {
		return err
	}
	urls, err := freeURLs(c.ctx, 2*members)
	if err != nil {
		return err
	}
	c.endpoints = urls[:members]
	var founders []string
	for i, peer := range urls[members:] {
		founders = append(founders, fmt.Sprintf("m%d=%s", i+1, peer))
	}
	for i, founder := range founders {
		name, peer, _ := strings.Cut(founder, "=")
		err = errors.Join(err, c.start(exec.CommandContext(c.ctx, program, //nolint:gosec // The caller names the program.
			"--name", name, "--data-dir", filepath.Join(c.folder, name), "--initial-cluster", strings.Join(founders, ","),
			"--listen-client-urls", urls[i], "--advertise-client-urls", urls[i],
			"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer,
		)))
	}
	return err
}

// freeURLs holds each port until it has them all, so that they differ.
func freeURLs(ctx context.Context, count int) (urls []string, err error) {
	for range count {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer func() { _ = listener.Close() }() // It has accepted nothing.
		urls = append(urls, "http://"+listener.Addr().String())
	}
	return urls, nil
}

func (c *cluster) residentBytes() (total int, err error) {
	for _, process := range c.processes {
		pid := strconv.Itoa(process.Process.Pid)
		text, err := exec.CommandContext(c.ctx, "ps", "-o", "rss=", "-p", pid).Output() //nolint:gosec // It is a number.
		if err != nil {
			return 0, err
		}
		kibibytes, err := strconv.Atoi(strings.TrimSpace(string(text)))
		if err != nil {
			return 0, err
		}
		total += kibibytes << 10
	}
	return total, nil
}

// stop returns the CPU time that the processes took.
func (c *cluster) stop() (cpu time.Duration) {
	for _, process := range c.processes {
		_ = process.Process.Kill() // It may have ended already.
		_ = process.Wait()         // Being killed is its usual end.
		cpu += process.ProcessState.UserTime() + process.ProcessState.SystemTime()
	}
	_ = os.RemoveAll(c.folder) // What is left is among the system's temporary files.
	return cpu
}
