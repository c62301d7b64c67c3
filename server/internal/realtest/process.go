// Package realtest runs real etcd and Consul servers for tests, on loopback and on free ports.
package realtest

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

// The programs, as `make real` names them in .tools.
const (
	Etcd37  = "etcd"
	Etcd34  = "etcd-3.4"
	Etcdctl = "etcdctl"
	Consul  = "consul"
)

// Only so that a hung server ends the test with a reason.
const patience = time.Minute

// moduleRoot is found before any test can change the working folder. A source file's path would not do,
// since -trimpath removes it.
var moduleRoot = findModuleRoot()

func findModuleRoot() string {
	folder, _ := os.Getwd()
	for {
		_, err := os.Stat(filepath.Join(folder, "go.mod"))
		parent := filepath.Dir(folder)
		if err == nil || parent == folder {
			return folder
		}
		folder = parent
	}
}

// Program returns a program's path. If it is missing the test is skipped, or with
// RAFTARIUM_REQUIRE_REAL set, fails.
func Program(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(moduleRoot, ".tools", name)
	if _, err := os.Stat(path); err != nil {
		stop := t.Skipf
		if os.Getenv("RAFTARIUM_REQUIRE_REAL") != "" {
			stop = t.Fatalf
		}
		stop(".tools/%s is missing; `make .tools/%[1]s` installs it", name)
	}
	return path
}

// Server is one process, which is killed when the test ends.
type Server struct {
	Name string
	// URL is where clients reach it.
	URL     string
	DataDir string

	t         testing.TB
	command   []string
	log       string
	listening string // what it logs once it holds its ports
	process   *exec.Cmd
	exited    chan struct{}
}

func newServer(t testing.TB, name, url, listening string, command []string) *Server {
	s := &Server{Name: name, URL: url, t: t, command: command, listening: listening, log: filepath.Join(t.TempDir(), "log")}
	t.Cleanup(s.Kill)
	return s
}

// Kill ends it at once, as a crash would. Its data stays.
func (s *Server) Kill() {
	if s.process != nil {
		_ = s.process.Process.Kill() // it may have ended already
		<-s.exited
		s.process = nil
	}
}

// Restart kills it if it is running, starts it on the same data and ports, and waits until it listens.
func (s *Server) Restart() {
	s.t.Helper()
	s.Kill()
	s.start()
	s.awaitLog(s.listening)
}

// Signal sends it a signal, such as SIGSTOP.
func (s *Server) Signal(signal os.Signal) {
	s.t.Helper()
	if err := s.process.Process.Signal(signal); err != nil {
		s.t.Fatal(err)
	}
}

// Log is what it has written since its last start.
func (s *Server) Log() []byte {
	s.t.Helper()
	log, err := os.ReadFile(s.log)
	if err != nil {
		s.t.Fatal(err)
	}
	return log
}

func (s *Server) start() {
	s.t.Helper()
	log, err := os.Create(s.log)
	if err != nil {
		s.t.Fatal(err)
	}
	defer log.Close()
	process, exited := exec.Command(s.command[0], s.command[1:]...), make(chan struct{}) //nolint:gosec // our own tools
	// Other variables would act as flags. etcd 3.4 runs on Arm only if told to.
	process.Env = []string{"ETCD_UNSUPPORTED_ARCH=" + runtime.GOARCH}
	process.Stdout, process.Stderr = log, log
	if err := process.Start(); err != nil {
		s.t.Fatal(err)
	}
	s.process, s.exited = process, exited
	go func() {
		_ = process.Wait() // being killed is its usual end
		close(exited)
	}()
}

// HasLogged reports whether some words are in its log since its last start.
func (s *Server) HasLogged(words string) bool {
	log, _ := os.ReadFile(s.log) // A log that cannot be read has no words.
	return strings.Contains(string(log), words)
}

// awaitLog waits on the log, not the port, so that no request can reach a stranger's server.
func (s *Server) awaitLog(words ...string) {
	s.t.Helper()
	for deadline := time.Now().Add(patience); ; {
		log, _ := os.ReadFile(s.log)
		for _, word := range words {
			if strings.Contains(string(log), word) {
				return
			}
		}
		select {
		case <-s.exited:
			deadline = time.Time{}
		case <-time.After(20 * time.Millisecond):
		}
		if time.Now().After(deadline) {
			log, _ = os.ReadFile(s.log)
			s.t.Fatalf("%s did not start:\n%s", s.Name, log)
		}
	}
}

// Cluster is servers that were started together.
type Cluster []*Server

// URLs lists the servers' client addresses.
func (c Cluster) URLs() []string {
	var urls []string
	for _, s := range c {
		urls = append(urls, s.URL)
	}
	return urls
}

// Eventually waits until check returns nil, and fails the test if it never does.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		if err := check(); err == nil {
			return
		} else if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

var givenOut sync.Map

// FreeAddress is a HOST:PORT on loopback at which nothing listens. It never gives one twice.
func FreeAddress(t testing.TB) string {
	t.Helper()
	for {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		address := listener.Addr().String()
		_ = listener.Close()
		if _, taken := givenOut.LoadOrStore(address, true); !taken {
			return address
		}
	}
}
