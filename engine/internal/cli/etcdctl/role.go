package etcdctl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/auth"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/mvcc"
	"raftarium/engine/internal/sim"
)

func roleCommand() command {
	return command{name: "role", summary: "Manage the roles, which hold permissions.", children: []command{
		{name: "add", arguments: "NAME", summary: "Add a role.", define: defineRoleAdd},
		{name: "delete", arguments: "ROLE", summary: "Delete a role.", define: defineRoleDelete},
		{name: "get", arguments: "ROLE", summary: "List a role's permissions.", define: defineRoleGet},
		{name: "list", summary: "List the roles.", define: defineRoleList},
		{
			name: "grant-permission", arguments: "ROLE ACCESS KEY [RANGE_END]", define: defineGrantPermission,
			summary: "Let a role use a key or a range. ACCESS is read, write or readwrite.",
		},
		{
			name: "revoke-permission", arguments: "ROLE KEY [RANGE_END]", define: defineRevokePermission,
			summary: "Take back a permission, by the same range that granted it.",
		},
	}}
}

func defineRoleAdd(*pflag.FlagSet) action {
	const usage = "role add command requires role name as its argument"
	return withArguments(1, usage, func(in *invocation, args []string) error {
		return in.changeAuth(auth.Request{Verb: auth.AddRole, Role: args[0]}, "Role %s created", args[0])
	})
}

func defineRoleDelete(*pflag.FlagSet) action {
	const usage = "role delete command requires role name as its argument"
	return withArguments(1, usage, func(in *invocation, args []string) error {
		return in.changeAuth(auth.Request{Verb: auth.DeleteRole, Role: args[0]}, "Role %s deleted", args[0])
	})
}

func defineRoleGet(*pflag.FlagSet) action {
	const usage = "role get command requires role name as its argument"
	return withArguments(1, usage, func(in *invocation, args []string) error {
		etcd, err := in.connect()
		if err != nil {
			return err
		}
		return in.showRole(etcd, args[0])
	})
}

func (in *invocation) showRole(etcd client.Etcd, role string) error {
	reply, err := client.Auth(etcd, sim.Forever, auth.Request{Verb: auth.GetRole, Role: role})
	if err != nil {
		return err
	}
	simple := func() {
		permissions := reply.Permissions
		// Before 3.6, a server lists nothing for the role that may do everything.
		if role == auth.Root && len(permissions) == 0 {
			permissions = []auth.Permission{{Access: auth.ReadWrite, End: mvcc.Unbounded}}
		}
		reads, writes := listRanges(permissions, auth.Read), listRanges(permissions, auth.Write)
		in.Printf("Role %s\nKV Read:\n%sKV Write:\n%s", role, reads, writes)
	}
	return in.print(simple, reply, func() string { return in.headerFields(reply.Header) + permissionFields(reply) })
}

func listRanges(permissions []auth.Permission, access auth.Access) string {
	var text strings.Builder
	for _, p := range permissions {
		if !p.Allows(access) {
			continue
		}
		text.WriteString("\t" + showRange(p.Span()))
		if p.Key != "" && mvcc.Prefix(p.Key) == p.Span() {
			text.WriteString(" (prefix " + string(p.Key) + ")")
		}
		text.WriteString("\n")
	}
	return text.String()
}

func showRange(span mvcc.Span) string {
	switch span.End {
	case "":
		return string(span.Key)
	case mvcc.Unbounded:
		return "[" + string(span.Key) + ", <open ended>"
	default:
		return "[" + string(span.Key) + ", " + string(span.End) + ")"
	}
}

func permissionFields(reply client.AuthReply) string {
	var text strings.Builder
	for _, p := range reply.Permissions {
		// The gateway lets in any number. The real program has the extra space too.
		name := fmt.Sprint(int(p.Access))
		if p.Access >= auth.Read && p.Access <= auth.ReadWrite {
			name = auth.AccessNames()[p.Access]
		}
		text.WriteString(fields("PermType", bare(" "+name), "Key", string(p.Key), "RangeEnd", string(p.End)))
	}
	return text.String()
}

func defineRoleList(*pflag.FlagSet) action {
	return withArguments(0, "role list command requires no arguments", func(in *invocation, _ []string) error {
		reply, err := in.askAuth(auth.Request{Verb: auth.ListRoles})
		if err != nil {
			return err
		}
		return in.print(func() { in.Printf("%s", oneALine(reply.Roles)) }, reply, func() string {
			words := []string{`"Roles" :`}
			for _, role := range reply.Roles {
				words = append(words, fmt.Sprintf("%q", role))
			}
			return in.headerFields(reply.Header) + strings.Join(words, " ") + "\n"
		})
	})
}

// declarePermissionRange returns a function that reads KEY [RANGE_END]. An empty key is the smallest one.
func declarePermissionRange(flags *pflag.FlagSet) func(args []string) (*auth.Permission, error) {
	prefix := flags.Bool("prefix", false, "every key that starts with KEY")
	fromKey := flags.Bool("from-key", false, "KEY and every later key")
	return func(args []string) (*auth.Permission, error) {
		key := mvcc.Bytes(args[0])
		p := &auth.Permission{Key: cmp.Or(key, "\x00")}
		switch hasEnd := len(args) > 1 && key != ""; {
		case hasEnd && *prefix:
			return nil, fail(statusBadArguments, "unexpected endkey argument with --prefix flag")
		case hasEnd && *fromKey:
			return nil, fail(statusBadArguments, "unexpected endkey argument with --from-key flag")
		case hasEnd:
			p.End = mvcc.Bytes(args[1])
		case *prefix && *fromKey:
			return nil, fail(statusBadArguments, "--from-key and --prefix flags are mutually exclusive")
		case *prefix:
			p.End = mvcc.Prefix(key).End
		case *fromKey:
			p.End = mvcc.Unbounded
		}
		return p, nil
	}
}

func defineGrantPermission(flags *pflag.FlagSet) action {
	readRange := declarePermissionRange(flags)
	return func(in *invocation, args []string) error {
		if len(args) < 3 {
			const usage = "role grant command requires role name, permission type, and key [endkey] as its argument"
			return fail(statusBadArguments, usage)
		}
		access := slices.Index(auth.AccessNames(), strings.ToUpper(args[1]))
		if access < 0 {
			return fail(statusBadArguments, "invalid permission type: %s", args[1])
		}
		permission, err := readRange(args[2:])
		if err != nil {
			return err
		}
		permission.Access = auth.Access(access)
		request := auth.Request{Verb: auth.GrantPermission, Role: args[0], Permission: permission}
		return in.changeAuth(request, "Role %s updated", request.Role)
	}
}

func defineRevokePermission(flags *pflag.FlagSet) action {
	readRange := declarePermissionRange(flags)
	return func(in *invocation, args []string) error {
		if len(args) < 2 {
			const usage = "role revoke-permission command requires role name and key [endkey] as its argument"
			return fail(statusBadArguments, usage)
		}
		permission, err := readRange(args[1:])
		if err != nil {
			return err
		}
		kind := "range"
		if permission.End == "" {
			kind = "key"
		}
		request := auth.Request{Verb: auth.RevokePermission, Role: args[0], Permission: permission}
		shown := showRange(mvcc.Span{Key: mvcc.Bytes(args[1]), End: permission.End})
		return in.changeAuth(request, "Permission of %s %s is revoked from role %s", kind, shown, request.Role)
	}
}
