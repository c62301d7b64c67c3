package etcdctl

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/auth"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/password"
	"raftarium/engine/internal/record"
	"raftarium/engine/internal/rpcerr"
	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
)

const noRealAuth = "this shell neither manages the users of a real cluster nor takes their passwords"

// ForRealClusters is Program for a shell whose clients are real ones. It refuses all that is about users.
func ForRealClusters(dial client.EtcdDialer, nextID func() uint64, bus *record.Bus) shell.Program {
	top := root()
	for i, child := range top.children {
		if child.name == "auth" || child.name == "user" || child.name == "role" {
			top.children[i] = command{name: child.name, absent: noRealAuth}
		}
	}
	isSimulated := func(string) bool { return false }
	template := invocation{dialer: dial, isSimulated: isSimulated, nextID: nextID, bus: bus, isReal: true}
	return program(summary, top, template)
}

func authCommand() command {
	return command{name: "auth", summary: "Turn authentication on or off.", children: []command{
		{name: "enable", summary: "Turn authentication on. The user root must exist.", define: defineAuthEnable},
		{name: "disable", summary: "Turn authentication off.", define: defineAuthDisable},
		{name: "status", summary: "Print whether it is on, and the auth revision.", define: defineAuthStatus},
	}}
}

// withArguments is the action of a command that takes exactly so many.
func withArguments(count int, usage string, act action) action {
	return func(in *invocation, args []string) error {
		if len(args) != count {
			return fail(statusBadArguments, "%s", usage)
		}
		return act(in, args)
	}
}

// askAuth connects, and makes one request. The real program sets no timeout on those about users and roles.
func (in *invocation) askAuth(request auth.Request) (client.AuthReply, error) {
	etcd, err := in.connect()
	if err != nil {
		return client.AuthReply{}, err
	}
	return client.Auth(etcd, sim.Forever, request)
}

// changeAuth makes a request whose reply is only a header.
func (in *invocation) changeAuth(request auth.Request, format string, args ...any) error {
	reply, err := in.askAuth(request)
	if err != nil {
		return err
	}
	if request.Password != "" {
		in.passwords[request.User] = password.Given{Text: request.Password, Origin: request.Origin}
	}
	return in.printAs(fmt.Sprintf(format+"\n", args...), reply, in.headerFields(reply.Header))
}

// printNoFields is printAs for a reply that the real program cannot print as fields.
func (in *invocation) printNoFields(simple string, reply client.AuthReply) error {
	if in.format == "fields" {
		return fail(statusBadFeature, "fields not supported as output format")
	}
	return in.printAs(simple, reply, "")
}

// defineSwitch defines a subcommand of auth. Its timeout starts before the login.
func defineSwitch(name string, act func(in *invocation, etcd client.Etcd, deadline time.Duration) error) action {
	usage := "auth " + name + " command does not accept any arguments"
	return withArguments(0, usage, func(in *invocation, _ []string) error {
		deadline := in.deadline()
		etcd, err := in.connect()
		if err != nil {
			return err
		}
		return act(in, etcd, deadline)
	})
}

func defineAuthEnable(*pflag.FlagSet) action {
	return defineSwitch("enable", func(in *invocation, etcd client.Etcd, deadline time.Duration) error {
		_, err := client.Auth(etcd, deadline, auth.Request{Verb: auth.Enable})
		if errors.Is(err, rpcerr.ErrRootRoleNotExist) {
			for _, request := range []auth.Request{
				{Verb: auth.AddRole, Role: auth.Root},
				{Verb: auth.GrantRole, User: auth.Root, Role: auth.Root},
				{Verb: auth.Enable},
			} {
				if _, err = client.Auth(etcd, deadline, request); err != nil {
					break
				}
			}
		}
		if err == nil {
			in.Printf("Authentication Enabled\n")
		}
		return err
	})
}

func defineAuthDisable(*pflag.FlagSet) action {
	return defineSwitch("disable", func(in *invocation, etcd client.Etcd, deadline time.Duration) error {
		_, err := client.Auth(etcd, deadline, auth.Request{Verb: auth.Disable})
		if err == nil {
			in.Printf("Authentication Disabled\n")
		}
		return err
	})
}

func defineAuthStatus(*pflag.FlagSet) action {
	return defineSwitch("status", func(in *invocation, etcd client.Etcd, deadline time.Duration) error {
		reply, err := client.Auth(etcd, deadline, auth.Request{Verb: auth.Status})
		if err != nil {
			return err
		}
		const format = "Authentication Status: %t\nAuthRevision: %d\n"
		return in.printNoFields(fmt.Sprintf(format, reply.Enabled, reply.Revision), reply)
	})
}

// hintDenied says why access was denied. The real program cannot, since the server does not tell it.
func (in *invocation) hintDenied(err error) {
	if why := rpcerr.WhyDenied(err); why != "" {
		in.Hint("Denied: %s.", why)
	}
}
