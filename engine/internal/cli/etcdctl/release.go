package etcdctl

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/client"
)

// This file holds all that differs between the releases of etcdctl and etcdutl.

const defaultSeries = "3.7"

// references are the releases whose source each series follows.
var references = map[string]string{"3.4": "3.4.23", "3.5": "3.5.37", "3.6": "3.6.17", defaultSeries: "3.7.4"}

var versionPattern = regexp.MustCompile(`^v?(3\.[4-7])(\.\d{1,3}(?:-(?:alpha|beta|rc)\.\d)?)?$`)

// Installation is the release of etcdctl and etcdutl that a run has. The zero value is the default.
type Installation struct {
	series, version string
	// isNoted is true once the user has been told which release stands for this one.
	isNoted bool
}

// Install chooses a release, such as 3.5 or 3.5.21.
func (i *Installation) Install(version string) error {
	parts := versionPattern.FindStringSubmatch(version)
	if parts == nil {
		return fmt.Errorf("etcdctl %q is not modelled; use a version from 3.4 to 3.7, such as 3.5 or 3.6.17", version)
	}
	*i = Installation{series: parts[1], version: parts[1] + parts[2]}
	if parts[2] == "" {
		i.version = references[i.series]
	}
	return nil
}

// release is the installed one, as the commands ask about it.
func (i *Installation) release() release {
	series := cmp.Or(i.series, defaultSeries)
	since := func(first string) bool { return series >= first }
	return release{
		series: series, version: cmp.Or(i.version, references[series]),

		healthOnOutput:       since("3.5"),
		healthHeedsAlarms:    since("3.5"),
		listsLinearizably:    since("3.5"),
		restoresIntoEmpty:    since("3.5"),
		namesTxnPartsAsProto: since("3.5"),
		statusRepeatsTerm:    !since("3.5"),

		reportsSpace:     since("3.6"),
		reportsHashedRev: since("3.6"),
		knowsStorage:     since("3.6"),
		timesDefrag:      since("3.6"),
		saysLearner:      since("3.6"),
		omitsNoRevision:  since("3.6"),

		drawsBoxes:       since("3.7"),
		hexInMemberJSON:  since("3.7"),
		hasCancelReason:  since("3.7"),
		hasNewProtobuf:   since("3.7"),
		givesUpOnLockers: since("3.7"),
	}
}

// release is what one series does otherwise than another.
type release struct {
	series, version string
	// healthOnOutput is false if `endpoint health` prints even its good news on standard error.
	healthOnOutput    bool
	healthHeedsAlarms bool
	// listsLinearizably is false if `member list` needs no quorum.
	listsLinearizably bool
	// restoresIntoEmpty is false if a restore's data folder must not exist at all.
	restoresIntoEmpty bool
	// namesTxnPartsAsProto gives "response_put" in JSON, and not "ResponsePut".
	namesTxnPartsAsProto bool
	statusRepeatsTerm    bool
	// reportsSpace gives `endpoint status` sixteen columns, and not ten.
	reportsSpace     bool
	reportsHashedRev bool
	// knowsStorage has the snapshot commands print the storage version, and count keys and not revisions.
	knowsStorage bool
	timesDefrag  bool
	saysLearner  bool
	// omitsNoRevision leaves a revision of 0 out of the fields format.
	omitsNoRevision bool
	// drawsBoxes is false if tables are in ASCII.
	drawsBoxes bool
	// hexInMemberJSON has --hex reach the JSON of every member command, and not only the list's.
	hexInMemberJSON bool
	hasCancelReason bool
	// hasNewProtobuf changes the spaces in an alarm's line.
	hasNewProtobuf bool
	// givesUpOnLockers is false if etcdutl waits for ever for a database that a member has open.
	givesUpOnLockers bool
}

// lifetimes gives the first and the last series of each command and flag that is not in all of them. A command is
// named by its path, and a flag by its command's path, or for a global one by itself.
var lifetimes = map[string]struct{ first, last string }{
	"etcdutl":                                            {first: "3.5"},
	"etcdctl auth status":                                {first: "3.5"},
	"etcdctl get --count-only":                           {first: "3.5"},
	"etcdctl del --range":                                {first: "3.5"},
	"etcdctl watch --progress-notify":                    {first: "3.5"},
	"etcdctl make-mirror --dest-user":                    {first: "3.5"},
	"etcdctl make-mirror --dest-password":                {first: "3.5"},
	"etcdctl snapshot restore --bump-revision":           {first: "3.5"},
	"etcdctl snapshot restore --mark-compacted":          {first: "3.5"},
	"etcdctl snapshot restore --initial-memory-map-size": {first: "3.5"},

	"etcdctl defrag --data-dir": {last: "3.5"},

	"--max-request-bytes":               {first: "3.6"},
	"--max-recv-bytes":                  {first: "3.6"},
	"etcdctl completion":                {first: "3.6"},
	"etcdctl downgrade":                 {first: "3.6"},
	"etcdctl get --min-create-rev":      {first: "3.6"},
	"etcdctl get --max-create-rev":      {first: "3.6"},
	"etcdctl get --min-mod-rev":         {first: "3.6"},
	"etcdctl get --max-mod-rev":         {first: "3.6"},
	"etcdctl make-mirror --rev":         {first: "3.6"},
	"etcdctl make-mirror --max-txn-ops": {first: "3.6"},
	"etcdctl member list --consistency": {first: "3.6"},
	"etcdutl hashkv":                    {first: "3.6"},

	"--auth-jwt-token":         {first: "3.7"},
	"etcdctl get --stream":     {first: "3.7"},
	"etcdutl defrag --timeout": {first: "3.7"},
	"etcdutl hashkv --timeout": {first: "3.7"},
}

// has reports whether the release has a command or a flag, which is named as in lifetimes.
func (r release) has(name string) bool {
	// 3.6 dropped these two. Runbooks still use them, so the default client has them all the same.
	if name == "etcdctl snapshot restore" || name == "etcdctl snapshot status" {
		return r.series != "3.6"
	}
	life := lifetimes[name]
	return r.series >= life.first && (life.last == "" || r.series <= life.last)
}

// commandsOf returns a command at a path, without the commands below it that the release lacks.
func (r release) commandsOf(c command, path string) command {
	if r.series == defaultSeries {
		return c
	}
	var children []command
	for _, child := range c.children {
		if name := path + " " + child.name; r.has(name) {
			children = append(children, r.commandsOf(child, name))
		}
	}
	c.children = children
	return c
}

// lacksSubcommand reports whether a group's arguments name a command that only other releases have, and says so.
func (in *invocation) lacksSubcommand(path string, flags *pflag.FlagSet, args []string) bool {
	at := firstWord(flags, args)
	if at < 0 || in.release.has(path+" "+args[at]) {
		return false
	}
	in.Hint("Release %s has no `%s %s`.", in.release.series, path, args[at])
	return true
}

// flagsOf returns those of a command's flags that the release has. The path is empty for the global ones.
func (r release) flagsOf(flags *pflag.FlagSet, path string) *pflag.FlagSet {
	kept := newFlags()
	flags.VisitAll(func(flag *pflag.Flag) {
		if r.has(strings.TrimSpace(path + " --" + flag.Name)) {
			kept.AddFlag(flag)
		}
	})
	return kept
}

// adapt makes the changes to a command that need nothing from within it.
func (r release) adapt(path string, act action) action {
	if r.series >= "3.6" {
		return act
	}
	return func(in *invocation, args []string) error {
		in.hex = in.hex && in.format != "fields"
		// With no other setting for TLS, there is no configuration for this one to go into.
		in.tls.SkipVerify = in.tls.SkipVerify && (!in.plain || in.tls.CA+in.tls.Certificate+in.tls.Key != "")
		verb, isSnapshot := strings.CutPrefix(path, "etcdctl snapshot ")
		if r.series == "3.5" && isSnapshot && verb != "save" {
			in.Errorf("Deprecated: Use `etcdutl snapshot %s` instead.\n\n", verb)
		}
		err := act(in, args)
		exit, hasStatus := errors.AsType[failure](err)
		switch {
		case !hasStatus:
		case exit.Error() == saveUsage:
			return fail(exit.status, "%s", strings.TrimSuffix(saveUsage, " <filename>"))
		case r.series == "3.4" && exit.Error() == endOfWatchInput:
			return fail(exit.status, "E%s", endOfWatchInput[1:])
		case r.series == "3.4" && path == "etcdctl lock" && strings.HasPrefix(exit.Error(), "exit status"):
			return failure{statusError, exit.cause}
		}
		return err
	}
}

// warnOfRangeDelete is for a `del` of a range without --range.
func (in *invocation) warnOfRangeDelete(from, to string) {
	switch in.release.series {
	case "3.4":
	case "3.5":
		in.Errorf("In etcd v3.6, the operation will be suspended for a few seconds " +
			"to provide the user time to verify range.\n")
	default:
		in.Errorf("Warning: Keys between %q and %q will be deleted. "+
			"Please interrupt the command within next 2 seconds to cancel. "+
			"You can provide `--range` flag to avoid the delay.\n", from, to)
		in.Task.Sleep(rangeDeleteGrace)
	}
}

// defragmentAsEtcdctl is `etcdctl defrag --data-dir`, which only 3.4 and 3.5 have.
func (in *invocation) defragmentAsEtcdctl(dataDir string) error {
	if in.release.series == "3.5" {
		//nolint:misspell // So etcd spells it.
		in.Errorf("Use `etcdutl defrag` instead. The --data-dir is going to be decomissioned in v3.6.\n\n")
	}
	return in.defragmentFolder(dataDir, 0)
}

// adviceOnLocker ends the line with which a release before 3.7 says that it waits for a database.
func (r release) adviceOnLocker() string {
	if r.series == "3.6" {
		return "use `etcdctl defrag` instead"
	}
	return "omit --data-dir"
}

func (r release) alarmLine(alarm client.Alarm) string {
	if r.hasNewProtobuf {
		return alarm.String()
	}
	return strings.Join(strings.Fields(alarm.String()), " ") + " "
}

// memberListJSON is the list as a release before 3.7 prints it with --hex, by hand.
func (r release) memberListJSON(list client.Members) string {
	if r.series == "3.4" {
		return toJSON(list)
	}
	clientURLs := "clientURLs"
	if r.series == "3.5" {
		clientURLs = "clientURLS"
	}
	var members []string
	for _, m := range list.Members {
		members = append(members, fmt.Sprintf(`{"ID":"%x","name":"%s","peerURLs":%s,%q:%s}`,
			m.ID, m.Name, toJSON(m.PeerURLs), clientURLs, toJSON(m.ClientURLs)))
	}
	return fmt.Sprintf(`{"header":{"cluster_id":"%x","member_id":"%x","raft_term":%d},"members":[%s]}`,
		list.Header.ClusterID, list.Header.MemberID, list.Header.RaftTerm, strings.Join(members, ","))
}
