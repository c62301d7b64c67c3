package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"raftarium/server/internal/bridge"
	"raftarium/server/internal/bridge/observe"
	"raftarium/server/internal/bridge/target"
	"raftarium/server/internal/loopback"
	"raftarium/server/internal/site"
)

const defaultAddress = "127.0.0.1:8642"

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "serve", Short: "Serve the playground and print its URL", Args: cobra.NoArgs}
	address := cmd.Flags().String("listen", defaultAddress, "HOST:PORT to listen on; port 0 picks a free one")
	bridging := declareBridge(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		options, err := bridging.options(*address)
		if err != nil {
			return err
		}
		files, err := builtSite()
		if err != nil {
			return err
		}
		listener, err := listen(cmd.Context(), *address)
		if err != nil && !cmd.Flags().Changed("listen") { // any error, since Windows has its own for a port in use
			listener, err = listen(cmd.Context(), "127.0.0.1:0")
		}
		if err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		if options == nil {
			cmd.Printf("Raftarium is at http://%s/\n", listener.Addr())
			return serve(ctx, listener, site.Handler(files))
		}
		if bound, ok := listener.Addr().(*net.TCPAddr); !ok || !bound.IP.IsLoopback() { // localhost can be made to mean anything
			return errors.Join(errNotLoopback, listener.Close())
		}
		options.Log = cmd.ErrOrStderr()
		link := bridge.Start(ctx, *options)
		defer link.Close()
		cmd.Printf("Raftarium is at %s\n", link.URL(listener.Addr()))
		if options.AllowWrites {
			cmd.Println("Whoever has that address on this machine can read and CHANGE the real clusters.")
		} else {
			cmd.Println("Whoever has that address on this machine can read the real clusters. Writes are refused.")
		}
		if options.CheckEvery > 0 {
			cmd.Printf("Every %v, --check-every hashes each etcd member's whole store, one at a time, and reads both sides of each changed replica. "+
				"On a large store that can delay writes for seconds.\n", options.CheckEvery)
		}
		return serve(ctx, listener, link.Handler(site.Handler(files)))
	}
	return cmd
}

var errNotLoopback = errors.New("with --etcd or --consul, --listen must be a loopback address; to reach it from elsewhere, forward the port with ssh -L")

// bridgeFlags link the page to real clusters.
type bridgeFlags struct {
	flags   *pflag.FlagSet // apart from the rest, to tell whether any was given
	targets *target.Settings
	sources []string
	bridge  bridge.Options
}

func declareBridge(all *pflag.FlagSet) *bridgeFlags {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	b := &bridgeFlags{flags: flags, targets: target.Declare(flags)}
	flags.BoolVar(&b.bridge.AllowWrites, "allow-writes", false, "let the page's terminal change the real clusters")
	flags.BoolVar(&b.bridge.Discover, "discover", false, "also dial the addresses that the clusters advertise")
	flags.DurationVar(&b.bridge.CheckEvery, "check-every", 0, "also hash etcd's members and compare Consul's replicas this often, which loads them; by default never")
	flags.StringVar(&b.bridge.StatusDir, "replicate-status-dir", observe.DefaultStatusDir, "consul-replicate's -status-dir `FOLDER`")
	flags.StringArrayVar(&b.bridge.Excludes, "replicate-exclude", nil, "a `PREFIX` that consul-replicate is told to -exclude")
	flags.StringArrayVar(&b.sources, "replicate-source", nil, "the datacenter that consul-replicate copies from, as `[REPLICA=][PREFIX@]DATACENTER`")
	all.AddFlagSet(flags)
	return b
}

// options returns nil if no real cluster is named.
func (b *bridgeFlags) options(address string) (options *bridge.Options, err error) {
	if len(b.targets.Etcd)+len(b.targets.Consul) == 0 {
		b.flags.VisitAll(func(flag *pflag.Flag) {
			if flag.Changed {
				err = fmt.Errorf("--%s needs a real cluster: give an address with --etcd or --consul", flag.Name)
			}
		})
		return nil, err
	}
	if host, _, err := net.SplitHostPort(address); err == nil && host != "" && !loopback.IsHost(host) {
		return nil, errNotLoopback
	}
	if every := b.bridge.CheckEvery; every != 0 && every < time.Second {
		return nil, fmt.Errorf("--check-every must be 0, or 1s or more, not %v", every)
	}
	for _, text := range b.sources {
		source, err := observe.ParseSource(text)
		if err != nil {
			return nil, fmt.Errorf("--replicate-source: %w", err)
		}
		b.bridge.Sources = append(b.bridge.Sources, source)
	}
	b.bridge.Targets, err = b.targets.Resolve(os.Getenv)
	return &b.bridge, err
}

// listen stays on loopback unless a host is named.
func listen(ctx context.Context, address string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("--listen takes HOST:PORT, such as %s: %w", defaultAddress, err)
	}
	if host == "" {
		host = "127.0.0.1"
	}
	return new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, port))
}

func serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })() // nothing is left to report to
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
