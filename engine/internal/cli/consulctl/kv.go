package consulctl

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"text/tabwriter"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
)

func oneKey(args []string) (string, error) {
	return strings.TrimPrefix(strings.Join(args, ""), "/"), atMost(1, args)
}

func (in *invocation) read(key string, recurse bool) (pairs []consuldb.Pair, err error) {
	err = in.ask("Error querying Consul agent", func(consul client.Consul) (err error) {
		if recurse {
			pairs, _, err = consul.List(in.query, key)
		} else {
			pairs, _, err = consul.Get(in.query, key)
		}
		return err
	})
	return pairs, err
}

func defineGet(flags *flag.FlagSet) action {
	encode := flags.Bool("base64", false, "print values in base64")
	detailed := flags.Bool("detailed", false, "print each key's flags and indexes too")
	keysOnly := flags.Bool("keys", false, "list the keys under the prefix, up to the separator")
	recurse := flags.Bool("recurse", false, "print every key under the prefix")
	separator := flags.String("separator", "/", "where -keys cuts a name short")
	consistent := flags.Bool("consistent", false, "have the leader confirm itself first; real Consul has this only over HTTP")
	return func(in *invocation, args []string) error {
		key, err := oneKey(args)
		if err != nil {
			return err
		}
		if key == "" && !*recurse && !*keysOnly {
			return say("Error! Missing KEY argument")
		}
		in.query.Consistent = *consistent
		pairs, err := in.read(key, *recurse || *keysOnly)
		if err == nil && len(pairs) == 0 && !*recurse && !*keysOnly {
			return say("Error! No key exists at: %s", key)
		}
		var lines []string
		for _, pair := range pairs {
			value := string(pair.Value)
			if *encode {
				value = base64.StdEncoding.EncodeToString(pair.Value)
			}
			switch {
			case *keysOnly:
				lines = slices.Compact(append(lines, folder(pair.Key, key, *separator)))
			case *detailed:
				if lines != nil {
					lines = append(lines, "")
				}
				lines = append(lines, details(pair, value))
			case *recurse:
				lines = append(lines, pair.Key+":"+value)
			default:
				lines = append(lines, value)
			}
		}
		for _, line := range lines {
			in.Printf("%s\n", line)
		}
		return err
	}
}

// folder cuts a key after the first separator that follows the prefix.
func folder(key, prefix, separator string) string {
	if before, _, found := strings.Cut(key[len(prefix):], separator); found && separator != "" {
		return prefix + before + separator
	}
	return key
}

// details aligns its columns as the real program does, which also widens the tabs in a value.
func details(pair consuldb.Pair, value string) string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 2, 6, ' ', 0)
	// A strings.Builder takes every write.
	const format = "CreateIndex\t%d\nFlags\t%d\nKey\t%s\nLockIndex\t%d\nModifyIndex\t%d\nSession\t%s\nValue\t%s"
	_, _ = fmt.Fprintf(columns, format,
		pair.CreateIndex, pair.Flags, pair.Key, pair.LockIndex, pair.ModifyIndex, cmp.Or(pair.Session, "-"), value)
	_ = columns.Flush()
	return text.String()
}

// data reads an argument that may stand for a file or for standard input.
func (in *invocation) data(arg string) (string, error) {
	if arg == "-" {
		return in.ReadAll(), nil
	}
	name, isFile := strings.CutPrefix(arg, "@")
	if !isFile {
		return arg, nil
	}
	content, err := in.Files.Read(name)
	if err != nil {
		return "", say("Error! Failed to read file: open %s: %s", name, strings.ToLower(err.Error()))
	}
	return content, nil
}

func (in *invocation) write(failure string, w client.Write) error {
	return in.ask(failure, func(consul client.Consul) error {
		ok, err := consul.Write(in.query.Datacenter, w)
		if err == nil && !ok {
			return say("CAS failed")
		}
		return err
	})
}

func definePut(flags *flag.FlagSet) action {
	decode := flags.Bool("base64", false, "the value is in base64")
	cas := flags.Bool("cas", false, "write only if the key is still at -modify-index")
	index := flags.Uint64("modify-index", 0, "the index for -cas")
	keyFlags := flags.Uint64("flags", 0, "a number to store with the key")
	acquire := flags.Bool("acquire", false, "write only if -session can take the key's lock")
	release := flags.Bool("release", false, "write only if -session holds the key's lock, and give it up")
	session := flags.String("session", "", "the session's ID, for -acquire and -release")
	return func(in *invocation, args []string) error {
		if len(args) == 0 {
			return say("Error! Missing KEY argument")
		}
		if len(args) > 2 {
			return say("Error! Too many arguments (expected 1 or 2, got %d)", len(args))
		}
		value, err := in.data(strings.Join(args[1:], ""))
		if err != nil {
			return err
		}
		w, failure := client.Write{Key: args[0], Value: []byte(value), Flags: *keyFlags}, "Error! Failed writing data"
		// The real program reports bad base64, and writes all the same.
		if *decode {
			w.Value, err = base64.StdEncoding.DecodeString(value)
			if err != nil {
				in.Errorf("Error! Cannot base 64 decode data: %v\n", err)
			}
		}
		switch {
		case (*acquire || *release) && *session == "":
			return say("Error! Missing -session (required with -acquire and -release)")
		case *cas && *index == 0:
			return say("Must specify -modify-index with -cas!")
		case *cas:
			w.CAS, failure = index, "Error! Did not write to "+w.Key
		case *acquire:
			w.Acquire = *session
			return in.writeLock(w, "acquire")
		case *release:
			w.Release = *session
			return in.writeLock(w, "release")
		}
		if err := in.write(failure, w); err != nil {
			return err
		}
		in.Printf("Success! Data written to: %s\n", w.Key)
		return nil
	}
}

// writeLock makes a write that acquires or releases, as the verb says.
func (in *invocation) writeLock(w client.Write, verb string) error {
	var isDone bool
	err := in.ask("Error! Failed writing data", func(consul client.Consul) (err error) {
		isDone, err = consul.Write(in.query.Datacenter, w)
		// After a failed release, the real program prints the key in place of the error.
		if w.Release != "" && isFromAgent(err) {
			in.Hint("The release failed: %v", err)
			return errors.New(w.Key)
		}
		return err
	})
	switch {
	case err != nil:
		return err
	case !isDone:
		return say("Error! Did not %s lock", verb)
	default:
		in.Printf("Success! Lock %sd on: %s\n", verb, w.Key)
		return nil
	}
}

// isFromAgent is false of a refusal, which must be shown whatever the real program does with its errors.
func isFromAgent(err error) bool {
	hadNoAnswer := errors.Is(err, client.ErrAgentDown) || errors.Is(err, client.ErrAgentHungUp)
	return hadNoAnswer || errors.As(err, new(client.StatusError))
}

func defineDelete(flags *flag.FlagSet) action {
	cas := flags.Bool("cas", false, "delete only if the key is still at -modify-index")
	index := flags.Uint64("modify-index", 0, "the index for -cas")
	recurse := flags.Bool("recurse", false, "delete every key under the prefix")
	return func(in *invocation, args []string) error {
		key, err := oneKey(args)
		w, failure, success := client.Write{Key: key, Delete: true, Recurse: *recurse}, "Error deleting key ", "key"
		switch {
		case err != nil:
			return err
		case key == "" && !*recurse:
			return say("Error! Missing KEY argument")
		case *cas && *index == 0:
			return say("Must specify -modify-index with -cas!")
		case *index != 0 && !*cas:
			return say("Cannot specify -modify-index without -cas!")
		case *cas && *recurse:
			return say("Cannot specify both -cas and -recurse!")
		case *cas:
			w.CAS, failure = index, "Error! Did not delete key "
		case *recurse:
			failure, success = "Error! Did not delete prefix ", "keys with prefix"
		}
		if err := in.write(failure+key, w); err != nil {
			return err
		}
		in.Printf("Success! Deleted %s: %s\n", success, key)
		return nil
	}
}

type exportedPair struct {
	Key   string `json:"key"`
	Flags uint64 `json:"flags"`
	Value string `json:"value"`
}

func export(in *invocation, args []string) error {
	prefix, err := oneKey(args)
	if err != nil {
		return err
	}
	pairs, err := in.read(prefix, true)
	if err != nil {
		return err
	}
	exported := []exportedPair{}
	for _, pair := range pairs {
		exported = append(exported, exportedPair{pair.Key, pair.Flags, base64.StdEncoding.EncodeToString(pair.Value)})
	}
	text, err := json.MarshalIndent(exported, "", "\t")
	in.Printf("%s\n", text)
	return err
}

// inConsulsTypes words an error of decoding with the names that Consul has for our types.
func inConsulsTypes(err error) string {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err.Error()
	}
	target := "Go value of type impexp.Entry"
	if mismatch.Type.Kind() == reflect.Slice {
		target = "Go value of type []*impexp.Entry"
	} else if mismatch.Type.Kind() != reflect.Struct {
		field := mismatch.Field[strings.LastIndex(mismatch.Field, ".")+1:]
		target = fmt.Sprintf("Go struct field Entry.%s of type %v", field, mismatch.Type)
	}
	return fmt.Sprintf("json: cannot unmarshal %s into %s", mismatch.Value, target)
}

// importKeys writes one key at a time, as the real program does, so a failure leaves some written.
func importKeys(in *invocation, args []string) error {
	switch {
	case len(args) == 0:
		return say("Error! Missing DATA argument")
	case len(args) > 1:
		return say("Error! %v", atMost(1, args))
	}
	text, err := in.data(args[0])
	if err != nil {
		return err
	}
	if text == "" {
		return say("Error! Empty DATA argument")
	}
	var exported []exportedPair
	if err := json.Unmarshal([]byte(text), &exported); err != nil {
		return say("Cannot unmarshal data: %s", inConsulsTypes(err))
	}
	for _, pair := range exported {
		value, err := base64.StdEncoding.DecodeString(pair.Value)
		if err != nil {
			return say("Error base 64 decoding value for key %s: %v", pair.Key, err)
		}
		if err := in.write("Error! Failed writing data for key "+pair.Key, client.Write{Key: pair.Key, Value: value, Flags: pair.Flags}); err != nil {
			return err
		}
		in.Printf("Imported: %s\n", pair.Key)
	}
	return nil
}
