package etcdctl

import (
	"strings"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/auth"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/password"
	"raftarium/engine/internal/sim"
)

func userCommand() command {
	return command{name: "user", summary: "Manage the users.", children: []command{
		{name: "add", arguments: "NAME[:PASSWORD]", summary: "Add a user.", define: defineUserAdd},
		{name: "delete", arguments: "USER", summary: "Delete a user.", define: defineUserDelete},
		{name: "get", arguments: "USER", summary: "List a user's roles.", define: defineUserGet},
		{name: "list", summary: "List the users.", define: defineUserList},
		{name: "passwd", arguments: "USER", summary: "Change a user's password.", define: defineUserPasswd},
		{name: "grant-role", arguments: "USER ROLE", summary: "Give a user a role.", define: defineGrantRole},
		{name: "revoke-role", arguments: "USER ROLE", summary: "Take a role from a user.", define: defineRevokeRole},
	}}
}

// declareNewPassword returns a function that reads a new password: by prompts, or else as the input's first word.
func declareNewPassword(flags *pflag.FlagSet) func(in *invocation, user string) (password.Given, error) {
	interactive := flags.Bool("interactive", true, "ask for the password; with =false, read it from standard input")
	return func(in *invocation, user string) (password.Given, error) {
		if *interactive {
			return in.askNewPassword(user)
		}
		if words := strings.Fields(in.ReadLine()); len(words) > 0 {
			return password.Given{Text: words[0]}, nil
		}
		return password.Given{}, nil
	}
}

func defineUserAdd(flags *pflag.FlagSet) action {
	readPassword := declareNewPassword(flags)
	given := flags.String("new-user-password", "", "the new user's password")
	none := flags.Bool("no-password", false, "make a user who is known only by the common name of a certificate")
	const usage = "user add command requires user name as its argument"
	return withArguments(1, usage, func(in *invocation, args []string) (err error) {
		request := auth.Request{Verb: auth.AddUser, User: args[0], NoPassword: *none}
		switch name, text, hasPassword := strings.Cut(args[0], ":"); {
		case *none:
		case *given != "":
			request.Password = *given
		case !hasPassword:
			var read password.Given
			read, err = readPassword(in, name)
			request.Password, request.Origin = read.Text, read.Origin
		case name == "":
			err = fail(statusBadArguments, "empty user name is not allowed")
		default:
			request.User, request.Password = name, text
		}
		if err != nil {
			return err
		}
		return in.changeAuth(request, "User %s created", request.User)
	})
}

func defineUserDelete(*pflag.FlagSet) action {
	const usage = "user delete command requires user name as its argument"
	return withArguments(1, usage, func(in *invocation, args []string) error {
		return in.changeAuth(auth.Request{Verb: auth.DeleteUser, User: args[0]}, "User %s deleted", args[0])
	})
}

func defineUserGet(flags *pflag.FlagSet) action {
	detail := flags.Bool("detail", false, "also list the permissions of each role")
	const usage = "user get command requires user name as its argument"
	return withArguments(1, usage, func(in *invocation, args []string) error {
		etcd, err := in.connect()
		if err != nil {
			return err
		}
		user, err := client.Auth(etcd, sim.Forever, auth.Request{Verb: auth.GetUser, User: args[0]})
		if err != nil {
			return err
		}
		heading := "User: " + args[0] + "\n"
		if !*detail {
			return in.printNoFields(heading+strings.Join(append([]string{"Roles:"}, user.Roles...), " ")+"\n", user)
		}
		in.Printf("%s", heading)
		for _, role := range user.Roles {
			in.Printf("\n")
			if err := in.showRole(etcd, role); err != nil {
				return err
			}
		}
		return nil
	})
}

func defineUserList(*pflag.FlagSet) action {
	return withArguments(0, "user list command requires no arguments", func(in *invocation, _ []string) error {
		reply, err := in.askAuth(auth.Request{Verb: auth.ListUsers})
		if err != nil {
			return err
		}
		return in.printNoFields(oneALine(reply.Users), reply)
	})
}

func oneALine(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return strings.Join(names, "\n") + "\n"
}

func defineUserPasswd(flags *pflag.FlagSet) action {
	readPassword := declareNewPassword(flags)
	const usage = "user passwd command requires user name as its argument"
	return withArguments(1, usage, func(in *invocation, args []string) error {
		read, err := readPassword(in, args[0])
		if err != nil {
			return err
		}
		request := auth.Request{Verb: auth.ChangePassword, User: args[0], Password: read.Text, Origin: read.Origin}
		return in.changeAuth(request, "Password updated")
	})
}

func defineGrantRole(*pflag.FlagSet) action {
	const usage = "user grant command requires user name and role name as its argument"
	return withArguments(2, usage, func(in *invocation, args []string) error {
		request := auth.Request{Verb: auth.GrantRole, User: args[0], Role: args[1]}
		return in.changeAuth(request, "Role %s is granted to user %s", request.Role, request.User)
	})
}

func defineRevokeRole(*pflag.FlagSet) action {
	const usage = "user revoke-role requires user name and role name as its argument"
	return withArguments(2, usage, func(in *invocation, args []string) error {
		request := auth.Request{Verb: auth.RevokeRole, User: args[0], Role: args[1]}
		return in.changeAuth(request, "Role %s is revoked from user %s", request.Role, request.User)
	})
}
