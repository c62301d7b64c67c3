package member

import (
	"fmt"
	"time"

	"raftarium/engine/internal/record"
)

const journalLines = 1000

// journal is the tail of a member's log lines, over all its lives.
type journal []string

func (j *journal) add(at time.Duration, level, text string) {
	*j = append(*j, record.Seconds(at)+" "+level+" "+text)
	if len(*j) > journalLines {
		*j = (*j)[1:]
	}
}

// Logf adds a line to what `sim logs` prints.
func (m *Member) Logf(level, format string, args ...any) {
	m.journal.add(m.world.Loop.Now(), level, fmt.Sprintf(format, args...))
}

// Journal returns its most recent log lines.
func (m *Member) Journal() []string { return m.journal }

// logger gives the library a member's journal. The library carries on after Panicf returns, so
// the fatal levels must really panic.
type logger struct{ *Member }

func (logger) Debug(...any)                       {}
func (logger) Debugf(string, ...any)              {}
func (l logger) Info(v ...any)                    { l.write("INFO", fmt.Sprint(v...)) }
func (l logger) Infof(format string, v ...any)    { l.write("INFO", fmt.Sprintf(format, v...)) }
func (l logger) Warning(v ...any)                 { l.write("WARN", fmt.Sprint(v...)) }
func (l logger) Warningf(format string, v ...any) { l.write("WARN", fmt.Sprintf(format, v...)) }
func (l logger) Error(v ...any)                   { l.write("ERROR", fmt.Sprint(v...)) }
func (l logger) Errorf(format string, v ...any)   { l.write("ERROR", fmt.Sprintf(format, v...)) }
func (l logger) Fatal(v ...any)                   { l.panic(fmt.Sprint(v...)) }
func (l logger) Fatalf(format string, v ...any)   { l.panic(fmt.Sprintf(format, v...)) }
func (l logger) Panic(v ...any)                   { l.panic(fmt.Sprint(v...)) }
func (l logger) Panicf(format string, v ...any)   { l.panic(fmt.Sprintf(format, v...)) }

func (l logger) write(level, text string) {
	l.Logf(level, "%s", text)
	if node := l.node; node != nil && node.Hooks.LibraryLog != nil {
		node.Hooks.LibraryLog(level, text)
	}
}

// panic raises one of the library's assertions. In a product that has another Raft, it means that our
// model of that Raft has a gap.
func (l logger) panic(text string) {
	if l.Group.RunsLibrary {
		panic(RealPanic(text))
	}
	panic(text)
}
