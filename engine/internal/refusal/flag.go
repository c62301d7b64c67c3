package refusal

import (
	"flag"
	"strings"
)

// UnknownFlag reports whether flags.Parse(args) failed on a flag that is not defined. The flag package has no
// type for that error, so this goes through the arguments that Parse took.
func UnknownFlag(flags *flag.FlagSet, args []string) bool {
	taken := args[:len(args)-flags.NArg()]
	for i := 0; i < len(taken); i++ {
		name, _, hasValue := strings.Cut(strings.TrimLeft(taken[i], "-"), "=")
		defined := flags.Lookup(name)
		if defined == nil {
			return true
		}
		boolean, ok := defined.Value.(interface{ IsBoolFlag() bool })
		if isBoolean := ok && boolean.IsBoolFlag(); !hasValue && !isBoolean {
			i++ // The next argument is the flag's value.
		}
	}
	return false
}
