package etcd

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"raftarium/engine/internal/etcd/config"
	"raftarium/engine/internal/files"
	"raftarium/engine/internal/machine"
	"raftarium/engine/internal/sim"
)

// logger writes a process's log, in etcd's format and with etcd's words.
type logger struct {
	now func() time.Duration
	// quietest is the first of config.Levels that is written.
	quietest int
	console  bool
	outputs  []func(fmt.Stringer)
}

// logLine is put into words only if someone reads it. Its fields are keys and values in turn.
type logLine struct {
	at                     time.Duration
	level, source, message string
	fields                 []any
	console                bool
}

// hexID is a member's or a cluster's ID, as the log shows it.
type hexID uint64

func (id hexID) String() string { return fmt.Sprintf("%x", uint64(id)) }

func newLogger(now func() time.Duration, p *machine.Process) *logger {
	return &logger{now: now, outputs: []func(fmt.Stringer){p.Log}}
}

// configure follows --log-level, --log-format and --log-outputs.
func (l *logger) configure(p *machine.Process, options config.Options) error {
	var outputs []func(fmt.Stringer)
	for name := range strings.SplitSeq(options.LogOutputs, ",") {
		switch name {
		case "", "default", "stderr", "/dev/stderr", "systemd/journal":
			outputs = append(outputs, p.Log)
		case "stdout", "/dev/stdout":
			outputs = append(outputs, p.Print)
		default:
			file, err := p.Files.Open(name, true)
			if err != nil {
				return files.GoError("open", name, err)
			}
			// Like the real one, it goes on if its log is full.
			outputs = append(outputs, func(line fmt.Stringer) { _, _ = fmt.Fprintln(file, line) })
		}
	}
	l.outputs = outputs
	l.quietest = slices.Index(config.Levels, options.LogLevel)
	l.console = options.LogFormat == "console"
	return nil
}

func (l *logger) info(message string, fields ...any)  { l.write("info", "", message, fields) }
func (l *logger) warn(message string, fields ...any)  { l.write("warn", "", message, fields) }
func (l *logger) fatal(message string, fields ...any) { l.write("fatal", "", message, fields) }

// library takes a line of the Raft library, whose levels are in capitals.
func (l *logger) library(level, text string) { l.write(strings.ToLower(level), "raft", text, nil) }

func (l *logger) write(level, source, message string, fields []any) {
	if slices.Index(config.Levels, level) < l.quietest {
		return
	}
	line := &logLine{l.now(), level, source, message, fields, l.console}
	for _, output := range l.outputs {
		output(line)
	}
}

func (l *logLine) String() string {
	stamp := sim.Epoch.Add(l.at).Format("2006-01-02T15:04:05.000000Z")
	if !l.console {
		head := []any{"level", l.level, "ts", stamp}
		if l.source != "" {
			head = append(head, "logger", l.source)
		}
		return jsonObject(slices.Concat(head, []any{"msg", l.message}, l.fields), "")
	}
	columns := []string{stamp, l.level, l.source, l.message, ""}
	if len(l.fields) > 0 {
		columns[len(columns)-1] = jsonObject(l.fields, " ")
	}
	return strings.Join(slices.DeleteFunc(columns, func(column string) bool { return column == "" }), "\t")
}

// jsonObject keeps its fields in order, which a map would not.
func jsonObject(fields []any, space string) string {
	var pairs []string
	for pair := range slices.Chunk(fields, 2) {
		pairs = append(pairs, jsonValue(pair[0])+":"+space+jsonValue(pair[1]))
	}
	return "{" + strings.Join(pairs, ","+space) + "}"
}

func jsonValue(value any) string {
	switch typed := value.(type) {
	case interface{ Strings() []string }:
		value = typed.Strings()
	case error:
		value = typed.Error()
	case fmt.Stringer:
		value = typed.String()
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSuffix(text.String(), "\n")
}
