package shell

import (
	"flag"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

var (
	literalPattern = regexp.MustCompile(`^[a-z][a-z-]+$`)
	// A flag's help lists its values if it ends like "format: simple, json or table".
	choicesPattern = regexp.MustCompile(`(?:^|: )((?:[\w-]+, )*[\w-]+ or [\w-]+)$`)
)

// Flag is an option, as completion sees it.
type Flag struct {
	name, short, help string // the names have their dashes
	takesValue        bool
	hidden            bool
}

// LongFlags lists the flags of a program that takes --name.
func LongFlags(set *pflag.FlagSet) []Flag {
	flags := []Flag{{name: "--help"}}
	set.VisitAll(func(f *pflag.Flag) {
		flags = append(flags, Flag{"--" + f.Name, "-" + f.Shorthand, f.Usage, f.NoOptDefVal == "", f.Hidden})
	})
	return flags
}

// GoFlags lists the flags of a program that takes -name, and --name as well.
func GoFlags(set *flag.FlagSet) []Flag {
	flags := []Flag{{name: "-help"}}
	set.VisitAll(func(f *flag.Flag) {
		_, isSwitch := f.Value.(interface{ IsBoolFlag() bool })
		flags = append(flags, Flag{"-" + f.Name, "--" + f.Name, f.Usage, !isSwitch, f.Usage == "not supported"})
	})
	return flags
}

// Usage is a command as its help describes it.
type Usage struct {
	// Arguments is like "on|off NAME [MEMBER...] | list". A word in lower case stands for itself.
	Arguments string
	Flags     []Flag
	// FlagsFirst says that no flag may follow an argument.
	FlagsFirst bool
	// Values lists what a placeholder, such as KEY, or a flag, such as --endpoints, stands for. typed
	// is the value so far, and given the other flags' values. FILE and @FILE need no answer.
	Values func(name, typed string, given map[string]string) []string
}

// Complete completes the word after args, which are the command's flags and arguments so far.
func (u Usage) Complete(p Partial, args []string) []string {
	var positional []string
	given, flagsEnded := map[string]string{}, false
	for i := 0; i < len(args); i++ {
		name, value, joined := strings.Cut(args[i], "=")
		switch f := u.flag(name); {
		case flagsEnded || !strings.HasPrefix(name, "-") || name == "-":
			positional = append(positional, args[i])
			flagsEnded = flagsEnded || u.FlagsFirst
		case name == "--":
			flagsEnded = true
		case joined || !f.takesValue:
			given[f.name] = value
		case i == len(args)-1:
			return u.flagValues(f, p.Word, given)
		default:
			i++
			given[f.name] = args[i]
		}
	}
	if flagsEnded || !strings.HasPrefix(p.Word, "-") {
		return u.arguments(p, positional, given)
	}
	if name, typed, joined := strings.Cut(p.Word, "="); joined {
		return withPrefix(name+"=", u.flagValues(u.flag(name), typed, given))
	}
	var names []string
	for _, f := range u.Flags {
		if f.takesValue {
			f.name += "="
		}
		if !f.hidden {
			names = append(names, f.name)
		}
	}
	return names
}

func (u Usage) flag(name string) Flag {
	if at := slices.IndexFunc(u.Flags, func(f Flag) bool { return f.name == name || f.short == name }); at >= 0 {
		return u.Flags[at]
	}
	return Flag{}
}

func (u Usage) flagValues(f Flag, typed string, given map[string]string) []string {
	if listed := choicesPattern.FindStringSubmatch(f.help); listed != nil && f.takesValue {
		return strings.Split(strings.Replace(listed[1], " or ", ", ", 1), ", ")
	}
	return u.Values(f.name, typed, given)
}

func (u Usage) arguments(p Partial, before []string, given map[string]string) (words []string) {
	for form := range strings.SplitSeq(u.Arguments, " | ") {
		for _, name := range placeholdersAfter(form, before) {
			switch {
			case literalPattern.MatchString(name):
				words = append(words, name)
			case name == "FILE":
				words = append(words, p.Paths(p.Word)...)
			case name == "@FILE" && strings.HasPrefix(p.Word, "@"):
				words = append(words, withPrefix("@", p.Paths(p.Word[1:]))...)
			default:
				words = append(words, u.Values(name, p.Word, given)...)
			}
		}
	}
	return words
}

// placeholdersAfter gives the alternatives for the next argument, if those before it fit the form.
func placeholdersAfter(form string, before []string) []string {
	slots := strings.Fields(strings.NewReplacer("[", "", "]", "").Replace(form))
	for _, argument := range before {
		if len(slots) == 0 {
			return nil
		}
		names := strings.Split(slots[0], "|")
		if !slices.ContainsFunc(names, func(name string) bool { return name == argument || !literalPattern.MatchString(name) }) {
			return nil
		}
		if !strings.HasSuffix(slots[0], "...") {
			slots = slots[1:]
		}
	}
	if len(slots) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(slots[0], "..."), "|")
}

// CommaList completes the last of some names joined by commas, and offers none twice.
func CommaList(typed string, names []string) []string {
	head := typed[:strings.LastIndexByte(typed, ',')+1]
	listed := strings.Split(head, ",")
	return withPrefix(head, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(listed, name) }))
}

func withPrefix(prefix string, words []string) (prefixed []string) {
	for _, word := range words {
		prefixed = append(prefixed, prefix+word)
	}
	return prefixed
}
