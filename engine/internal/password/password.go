// Package password keeps the text of passwords out of a run. Members hold a number for each distinct one, so a
// run is the same whatever its passwords are, as long as the same ones are equal. A saved run can thus hold a
// stand-in for each password that was typed unseen, and replay exactly.
package password

import (
	"regexp"
	"strconv"
	"strings"
)

// SignificantBytes is as much of a password as bcrypt looks at.
const SignificantBytes = 72

// FirstStandIn is the first stand-in. Later ones have a number after it.
const FirstStandIn = "password"

var standInPattern = regexp.MustCompile(`^` + FirstStandIn + `\d*(?:-+\d*)?$`)

// Origin is how a password was given.
type Origin int

const (
	// Shown is any way that leaves the password in a saved run: a flag, a variable, a file or a pipe.
	Shown Origin = iota
	// Secret is typed at a prompt.
	Secret
	// StandIn is given to a prompt by a saved run, in the place of a Secret one.
	StandIn
)

// Given is a password with its origin.
type Given struct {
	Text   string
	Origin Origin
}

// Saved is a password that a prompt has read from a saved run.
func Saved(text string) Given {
	if standInPattern.MatchString(text) {
		return Given{text, StandIn}
	}
	return Given{text, Shown}
}

// Registry holds the passwords of one run. The zero value is empty.
type Registry struct {
	// hashes are by a password's significant bytes.
	hashes map[string]string
	// shown holds each password that is no secret, and its significant bytes.
	shown map[string]bool
	// standIns are the passwords that came as stand-ins, by their hash.
	standIns map[string]string
}

func significant(text string) string { return text[:min(len(text), SignificantBytes)] }

// Hash takes the place of bcrypt. It numbers the distinct passwords as they come, so it tells nothing of their text.
func (r *Registry) Hash(given Given) string {
	r.Note(given)
	key := significant(given.Text)
	if r.hashes[key] == "" {
		r.hashes[key] = "#" + strconv.Itoa(len(r.hashes)+1)
	}
	if given.Origin == StandIn {
		r.standIns[r.hashes[key]] = given.Text
	}
	return r.hashes[key]
}

// Note records that a password is in use, without giving it a number.
func (r *Registry) Note(given Given) {
	if r.shown == nil {
		r.hashes = map[string]string{}
		r.shown = map[string]bool{}
		r.standIns = map[string]string{}
	}
	if given.Origin != Secret {
		r.shown[given.Text] = true
		r.shown[significant(given.Text)] = true
	}
}

// StandInWith returns the stand-in that has a hash, or "" if no stand-in has.
func (r *Registry) StandInWith(hash string) string { return r.standIns[hash] }

// StandIns returns what to save for each of the passwords that were typed at prompts, in their order. One that
// has also been shown stays as it is. The choice depends on which secrets are equal, and never on their text.
func (r *Registry) StandIns(typed []string) map[string]string {
	chosen := map[string]string{"": ""}
	count := 0
	unused := func(spell func(number string) string) string {
		for {
			count++
			number := ""
			if count > 1 {
				number = strconv.Itoa(count)
			}
			if text := spell(number); !r.shown[text] {
				return text
			}
		}
	}
	// A member treats a password that is too long differently, so its stand-in is too long as well.
	choose := func(text string) {
		head := significant(text)
		switch _, isChosen := chosen[text]; {
		case isChosen:
		case r.shown[text]:
			chosen[text] = text
		case head != text:
			chosen[text] = unused(func(number string) string { return chosen[head] + "-" + number })
		case len(text) == SignificantBytes:
			chosen[text] = unused(func(number string) string {
				return significant(FirstStandIn + number + strings.Repeat("-", SignificantBytes))
			})
		default:
			chosen[text] = unused(func(number string) string { return FirstStandIn + number })
		}
	}
	for _, text := range typed {
		choose(significant(text))
		choose(text)
	}
	return chosen
}
