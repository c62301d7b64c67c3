package replicate

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"

	"raftarium/engine/internal/files"
	"raftarium/engine/internal/hclfile"
	"raftarium/engine/internal/refusal"
)

// These limits are for all the -config flags together.
const (
	maxConfigFiles = 200
	maxConfigBytes = 256 << 10
	// stepsPerByte is the work of parsing, in the shell's steps.
	stepsPerByte = 50
)

// allSettings is what a reload puts back before it reads the files again.
type allSettings struct {
	options
	templaterSettings
}

// readConfigs reads the -config files in order. A flag prevails over them, and its templates come after theirs.
func (t *templater) readConfigs() error {
	if t.fromFlags == nil {
		t.fromFlags = &allSettings{t.options, t.templaterSettings}
	}
	t.options, t.templaterSettings = t.fromFlags.options, t.fromFlags.templaterSettings
	t.templates = nil
	isFlagged := map[string]bool{}
	t.flags.Visit(func(f *flag.Flag) { isFlagged[f.Name] = true })
	names, err := t.configFiles()
	if err != nil {
		return err
	}
	totalBytes := 0
	for _, name := range names {
		text, _ := t.Files.Read(name) // It has just been listed.
		if totalBytes += len(text); totalBytes > maxConfigBytes {
			return refusal.Errorf("the configuration is over the limit of %d KiB", maxConfigBytes>>10)
		}
		t.Spend(stepsPerByte * len(text))
		if err := t.readConfig(text, isFlagged); err != nil {
			return fmt.Errorf("from file: %s: %w", name, err)
		}
	}
	t.templates = append(t.templates, t.fromFlags.templates...)
	return nil
}

// configFiles lists every file below a folder, whatever it is called.
func (t *templater) configFiles() (names []string, err error) {
	pending := slices.Clone(t.configs)
	for seen := 0; len(pending) > 0; seen++ {
		name := pending[0]
		pending = pending[1:]
		switch {
		case seen == maxConfigFiles:
			return nil, refusal.Errorf("the configuration is over the limit of %d files and folders", maxConfigFiles)
		case name == "" || !t.Files.Exists(name):
			return nil, fmt.Errorf("missing file/folder: %s: %w", name, files.GoError("stat", name, files.ErrNotExist))
		case t.Files.IsDirectory(name):
			var inside []string
			for _, entry := range t.Files.List(name) {
				inside = append(inside, path.Join(name, entry))
			}
			pending = append(inside, pending...)
		default:
			names = append(names, name)
		}
	}
	return names, nil
}

// keys says what to do with each key of a block. A *string, *bool, *int, *time.Duration or *quiescence takes the
// value, keys are a block, and a func() keys is a block that may be repeated. Otherwise it is one of the types below.
type keys map[string]any

type (
	// ignored is a key that changes nothing here.
	ignored struct{}
	// unmodelled is a key that is refused, unless its value is this one.
	unmodelled struct{ usual any }
)

func (t *templater) readConfig(text string, isFlagged map[string]bool) error {
	document, err := hclfile.Decode(text)
	if err != nil {
		return fmt.Errorf("error decoding config: %w", err)
	}
	unless := func(flagName string, field any) any {
		if isFlagged[flagName] {
			return ignored{}
		}
		return field
	}
	var targets []*targetSettings
	var d configDecoder
	d.block("", document, keys{
		"consul": keys{
			"address": unless("consul-addr", &t.address),
			"token":   unless("consul-token", &t.token),
			"retry": keys{
				"enabled":     unless("consul-retry", &t.retry.Enabled),
				"attempts":    unless("consul-retry-attempts", &t.retry.Attempts),
				"backoff":     unless("consul-retry-backoff", &t.retry.Backoff),
				"max_backoff": unless("consul-retry-max-backoff", &t.retry.MaxBackoff),
			},
			"ssl": keys{
				"enabled": unmodelled{false}, "verify": ignored{}, "cert": unmodelled{""}, "key": unmodelled{""},
				"ca_cert": unmodelled{""}, "ca_path": unmodelled{""}, "server_name": unmodelled{""},
			},
			"auth": ignored{}, "transport": ignored{}, "namespace": unmodelled{""},
		},
		"log_level": unless("log-level", &t.logLevel),
		"max_stale": unless("max-stale", &t.maxStale),
		"pid_file":  unless("pid-file", &t.pidFile),
		"wait":      unless("wait", &t.wait),
		"default_delimiters": keys{
			"left":  unless("default-left-delimiter", &t.leftDelimiter),
			"right": unless("default-right-delimiter", &t.rightDelimiter),
		},
		"template": func() keys {
			targets = append(targets, new(defaultTarget()))
			return targets[len(targets)-1].keys()
		},
		"deduplicate": keys{
			"enabled": unmodelled{false}, "prefix": ignored{}, "ttl": ignored{}, "max_stale": ignored{},
		},
		"kill_signal": unmodelled{"SIGINT"}, "reload_signal": unmodelled{"SIGHUP"},
		"block_query_wait": unmodelled{"60s"},
		// The flag prevails over "once" even if it is not given.
		"once": ignored{}, "syslog": ignored{}, "exec": unmodelled{}, "vault": unmodelled{},
	})
	for _, target := range targets {
		t.templates = append(t.templates, *target)
	}
	return d.err()
}

func (s *targetSettings) keys() keys {
	return keys{
		"source": &s.source, "contents": &s.contents, "destination": &s.destination,
		"command": &s.command, "command_timeout": &s.commandTimeout, "wait": &s.wait,
		"left_delimiter": &s.leftDelimiter, "right_delimiter": &s.rightDelimiter,
		"create_dest_dirs": &s.makesFolders, "backup": &s.keepsBackup, "error_on_missing_key": &s.failsOnMissingKey,
		"exec": keys{
			"command": &s.command, "timeout": &s.commandTimeout, "enabled": ignored{}, "kill_signal": ignored{},
			"kill_timeout": ignored{}, "reload_signal": ignored{}, "splay": ignored{}, "env": unmodelled{},
		},
		"perms": ignored{}, "function_blacklist": unmodelled{}, "sandbox_path": unmodelled{""},
	}
}

// configDecoder gathers the mistakes in one file.
type configDecoder struct {
	mistakes []string
	refused  error
}

func (d *configDecoder) err() error {
	if len(d.mistakes) == 0 {
		return d.refused
	}
	slices.Sort(d.mistakes)
	const format = "mapstructure decode failed: %d error(s) decoding:\n\n* %s"
	return fmt.Errorf(format, len(d.mistakes), strings.Join(d.mistakes, "\n* "))
}

func (d *configDecoder) mistake(format string, args ...any) {
	d.mistakes = append(d.mistakes, fmt.Sprintf(format, args...))
}

func (d *configDecoder) block(name string, given map[string]any, known keys) {
	var unknown []string
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if use := known[strings.ToLower(key)]; use != nil {
			d.value(strings.TrimPrefix(name+"."+key, "."), given[key], use)
		} else {
			unknown = append(unknown, key)
		}
	}
	if unknown != nil {
		d.mistake("'%s' has invalid keys: %s", name, strings.Join(unknown, ", "))
	}
}

func (d *configDecoder) blocks(name string, value any) (blocks []map[string]any) {
	switch given := value.(type) {
	case []map[string]any:
		return given
	case []any:
		for _, item := range given {
			if block, isBlock := item.(map[string]any); isBlock {
				blocks = append(blocks, block)
			}
		}
		if len(blocks) == len(given) {
			return blocks
		}
	}
	d.mistake("'%s' expected a map, got '%s'", name, reflect.ValueOf(value).Kind())
	return nil
}

func (d *configDecoder) value(name string, value, use any) {
	switch use := use.(type) {
	case keys:
		for _, block := range d.blocks(name, value) {
			d.block(name, block, use)
		}
	case func() keys:
		for i, block := range d.blocks(name, value) {
			d.block(fmt.Sprintf("%s[%d]", name, i), block, use())
		}
	case unmodelled:
		if list, isList := value.([]any); value != use.usual && (!isList || len(list) > 0) {
			d.refused = refusal.Errorf("this value of %s is not supported by Raftarium", name)
		}
	case *string:
		assign(d, name, value, use)
	case *bool:
		assign(d, name, value, use)
	case *int:
		assign(d, name, value, use)
	case *time.Duration:
		assignParsed(d, name, value, use, parseDuration)
	case *quiescence:
		if _, isText := value.(string); isText {
			assignParsed(d, name, value, use, parseWait)
			return
		}
		d.value(name, value, keys{"min": &use.least, "max": &use.most})
		use.most = cmp.Or(use.most, defaultLongestWait(use.least))
	}
}

func assign[Value any](d *configDecoder, name string, value any, field *Value) (isAssigned bool) {
	*field, isAssigned = value.(Value)
	if !isAssigned {
		d.mistake("'%s' expected type '%T', got unconvertible type '%T'", name, *field, value)
	}
	return isAssigned
}

func assignParsed[T any](d *configDecoder, name string, value any, field *T, parse func(string) (T, error)) {
	var text string
	var err error
	if assign(d, name, value, &text) {
		*field, err = parse(text)
	}
	if err != nil {
		d.mistake("error decoding '%s': %v", name, err)
	}
}
