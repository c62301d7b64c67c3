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

	"raftarium/server/site"
)

const defaultAddress = "127.0.0.1:8642"

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "serve", Short: "Serve the playground and print its URL", Args: cobra.NoArgs}
	address := cmd.Flags().String("listen", defaultAddress, "HOST:PORT to listen on; port 0 picks a free one")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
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
		cmd.Printf("Raftarium is at http://%s/\n", listener.Addr())
		return serve(ctx, listener, site.Handler(files))
	}
	return cmd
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
