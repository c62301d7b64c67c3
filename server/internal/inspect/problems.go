package inspect

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"raftarium/engine/outside"
	"raftarium/server/wire/inspection"
)

const (
	maxProblems  = 100
	maxNameBytes = 1024
)

// problems are the files that could not be read, or not to their end.
type problems struct {
	kept    []inspection.Problem
	leftOut int
}

func (p *problems) add(file string, cause error) {
	if len(p.kept) >= maxProblems {
		p.leftOut++
		return
	}
	text := outside.Display(strings.TrimSuffix(causeOf(cause).Error(), ".") + ".")
	p.kept = append(p.kept, inspection.Problem{File: showName(file), Text: showName(file) + ": " + text})
}

// addText is for a problem with several files.
func (p *problems) addText(text string) { p.kept = append(p.kept, inspection.Problem{Text: text}) }

func (p *problems) list() []inspection.Problem {
	list := append([]inspection.Problem{}, p.kept...)
	if p.leftOut > 0 {
		list = append(list, inspection.Problem{Text: fmt.Sprintf("%d more files had problems.", p.leftOut)})
	}
	return list
}

// causeOf drops the path from a failure of the file system, since the message has it already, or it is a temporary one.
func causeOf(err error) error {
	if failure, isPath := errors.AsType[*fs.PathError](err); isPath {
		return failure.Err
	}
	return err
}

// showName is for the name of a file, a member or a user, which could hold anything.
func showName(name string) string { return outside.Clipped(name, maxNameBytes) }
